/* Lua 5.1's table functions. A sparse table can have a huge length, so every loop is charged. */
#include "bind/sandbox/library.h"

static int optional_int(lua_State *S, int index, int otherwise) {
    return lua_isnoneornil(S, index) ? otherwise : ks_check_truncated(S, index);
}

static int check_length(lua_State *S) {
    luaL_checktype(S, 1, LUA_TTABLE);
    size_t length = lua_rawlen(S, 1);
    luaL_argcheck(S, length < INT_MAX, 1, "the list is too long");
    return (int)length;
}

static void move_item(lua_State *S, int from, int to) {
    ks_sandbox_charge(S, 1);
    lua_rawgeti(S, 1, from);
    lua_rawseti(S, 1, to);
}

static int table_getn(lua_State *S) {
    lua_pushinteger(S, check_length(S));
    return 1;
}

static int table_maxn(lua_State *S) {
    int64_t highest = 0;
    luaL_checktype(S, 1, LUA_TTABLE);
    for (lua_pushnil(S); lua_next(S, 1); lua_pop(S, 1)) {
        int64_t key = ks_or(ks_to_int(S, -2), 0);
        if (key > highest) highest = key;
    }
    ks_push_integer(S, highest);
    return 1;
}

static int table_insert(lua_State *S) {
    int length = check_length(S);
    luaL_checkany(S, 2);
    bool appends = lua_gettop(S) == 2;
    int position = appends ? length + 1 : ks_check_truncated(S, 2);
    lua_settop(S, appends ? 2 : 3);
    for (int i = length; i >= position && position > 0; i--) move_item(S, i, i + 1);
    lua_rawseti(S, 1, position);
    return 0;
}

static int table_remove(lua_State *S) {
    int length = check_length(S), position = optional_int(S, 2, length);
    lua_pushnil(S);
    if (position < 1 || position > length) return 1;
    lua_rawgeti(S, 1, position);
    for (int i = position; i <= length; i++) move_item(S, i + 1, i);
    return 1;
}

static int table_concat(lua_State *S) {
    int length = check_length(S), first = optional_int(S, 3, 1), last = optional_int(S, 4, length);
    ks_text separator = lua_isnoneornil(S, 2) ? ks_text_of("") : ks_check_text(S, 2);
    if (last > length) last = length;
    luaL_Buffer out;
    luaL_buffinit(S, &out);
    for (int i = first; i <= last; i++) {
        ks_sandbox_charge(S, 1);
        lua_rawgeti(S, 1, i);
        ks_sandbox_spell_number(S, lua_gettop(S));
        if (!lua_isstring(S, -1)) {
            luaL_error(S, "cannot concatenate the %s at index %d", luaL_typename(S, -1), i);
        }
        luaL_addvalue(&out);
        if (i < last) luaL_addlstring(&out, separator.data, separator.size);
    }
    luaL_pushresult(&out);
    return 1;
}

static int table_sort(lua_State *S) {
    ks_sandbox_charge(S, (uint64_t)check_length(S));
    return ks_call_original(S);
}

int ks_sandbox_unpack(lua_State *S) {
    int length = check_length(S), first = optional_int(S, 2, 1), last = optional_int(S, 3, length);
    int count = 0;
    for (int i = first; i <= last; i++, count++) {
        ks_sandbox_charge(S, 1);
        luaL_checkstack(S, 1, "too many results to unpack");
        lua_rawgeti(S, 1, i);
    }
    return count;
}

const luaL_Reg ks_sandbox_table_functions[] = {
    {"concat", table_concat},
    {"getn", table_getn},
    {"insert", table_insert},
    {"maxn", table_maxn},
    {"remove", table_remove},
    {"sort", table_sort},
    {0},
};
