/* core.merged. In Lua, a copy is rehashed each time that it doubles, which is most of its cost. */
#include "bind/modules.h"

/* core.merged(...) -> table. It stops at the first nil. */
static int merged(lua_State *L) {
    int given = lua_gettop(L), sources = 0, largest = 0;
    while (sources < given && !lua_isnil(L, sources + 1)) {
        luaL_checktype(L, ++sources, LUA_TTABLE);
        int fields = ks_count_fields(L, sources);
        if (fields > largest) largest = fields;
    }
    lua_createtable(L, 0, largest);
    for (int i = 1; i <= sources; i++) ks_copy_fields(L, i);
    return 1;
}

const luaL_Reg ks_merge_functions[] = {{"merged", merged}, {0}};
