/* kubestatus.core. types/core.lua describes every function. */
#include "bind/modules.h"

__attribute__((visibility("default"))) int luaopen_kubestatus_core(lua_State *L);

void ks_add_functions(lua_State *L, const luaL_Reg *functions) {
    for (; functions->name; functions++) {
        lua_pushcfunction(L, functions->func);
        lua_setfield(L, -2, functions->name);
    }
}

/* A set with weak keys, so that the tables in it stay plain and can be collected. */
static void push_empty_arrays(lua_State *L) {
    if (!luaL_newmetatable(L, "kubestatus.empty_arrays")) return;
    lua_createtable(L, 0, 1);
    ks_set_string(L, "__mode", "k");
    lua_setmetatable(L, -2);
}

void ks_mark_array(lua_State *L) {
    lua_rawgeti(L, -1, 1);
    bool is_empty = lua_isnil(L, -1);
    lua_pop(L, 1);
    if (!is_empty) return;
    push_empty_arrays(L);
    lua_pushvalue(L, -2);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

int luaopen_kubestatus_core(lua_State *L) {
    lua_newtable(L);
    ks_open_call(L);
    ks_open_classify(L);
    ks_open_adapters(L);
    ks_open_record(L);
    ks_open_reader(L);
    ks_open_documents(L);
    ks_open_text(L);
    ks_open_http(L);
    ks_open_child(L);
    ks_open_system(L);
    ks_open_sandbox(L);
    push_empty_arrays(L);
    lua_setfield(L, -2, "empty_arrays");
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, -2, "null");
    return 1;
}
