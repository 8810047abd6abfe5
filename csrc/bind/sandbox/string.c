/* The string functions that are more lenient in gopher-lua. */
#include "bind/sandbox/library.h"

/* For the functions that take a string and then whole numbers. */
static int string_with_counts(lua_State *S) {
    luaL_checkstring(S, 1);
    for (int i = 2; i <= lua_gettop(S); i++) {
        if (lua_isnil(S, i)) continue;
        lua_pushinteger(S, ks_check_truncated(S, i));
        lua_replace(S, i);
    }
    return ks_call_original(S);
}

/* Repeating nothing takes no memory, so no limit would end it. */
static int string_rep(lua_State *S) {
    lua_settop(S, ks_check_text(S, 1).size ? 2 : 1);
    return lua_gettop(S) == 1 ? 1 : string_with_counts(S);
}

static void fit_to_directive(lua_State *S, int index, char letter) {
    if (letter == 's') ks_sandbox_spell_number(S, index);
    if (!strchr("cdioxX", letter)) return;
    lua_Number number = luaL_checknumber(S, index);
    if (!(number >= -0x1p63 && number < 0x1p63)) return;
    ks_push_integer(S, (int64_t)number);
    lua_replace(S, index);
}

/* gopher-lua formats with Go's Sprintf: %v takes anything, and %d drops a fraction. */
static int string_format(lua_State *S) {
    ks_text given = ks_check_text(S, 1);
    int last = lua_gettop(S);
    char *format = memcpy(lua_newuserdata(S, given.size + 1), given.data, given.size + 1);
    char *p = format;
    for (int index = 2; index <= last && (p = strchr(p, '%')) != NULL; p++) {
        p += 1 + strspn(p + 1, "-+ #.0123456789");
        if (*p == '\0') break;
        if (*p == 'v') *p = 's';
        if (*p != '%') fit_to_directive(S, index++, *p);
    }
    lua_pushlstring(S, format, given.size);
    lua_replace(S, 1);
    lua_settop(S, last);
    return ks_call_original(S);
}

const luaL_Reg ks_sandbox_string_functions[] = {
    {"byte", string_with_counts},
    {"format", string_format},
    {"rep", string_rep},
    {"sub", string_with_counts},
    {0},
};
