/* core.policy_runner: runs a policy file in a state of its own, in the host's dialect of Lua. */
#include "bind/modules.h"
#include "bind/sandbox/bridge.h"
#include "bind/sandbox/library.h"

#include <lualib.h>

static void charge_for(lua_State *S, lua_Number steps) {
    const lua_Number most = 0x1p53;
    ks_sandbox_charge(S, steps > 0 ? (uint64_t)(steps < most ? steps : most) : 0);
}

/* These loop in C for as long as they are told to, and need take no memory for it. */

static int string_rep(lua_State *S) {
    if (ks_check_text(S, 1).size == 0) charge_for(S, lua_tonumber(S, 2));
    return ks_call_original(S);
}

static int table_move(lua_State *S) {
    charge_for(S, lua_tonumber(S, 3) - lua_tonumber(S, 2));
    return ks_call_original(S);
}

static int table_shift(lua_State *S) {
    if (lua_type(S, 2) == LUA_TNUMBER) {
        charge_for(S, (lua_Number)lua_rawlen(S, 1) - lua_tonumber(S, 2));
    }
    return ks_call_original(S);
}

static int table_insert(lua_State *S) {
    return lua_gettop(S) > 2 ? table_shift(S) : ks_call_original(S);
}

static const ks_library base = {"_G", luaopen_base,
                                " assert error ipairs next pairs select tonumber tostring type ",
                                (const luaL_Reg[]){{"unpack", ks_sandbox_unpack}, {0}}};

static const ks_library libraries[] = {
    {"math", luaopen_math, NULL, (const luaL_Reg[]){{0}}},
    {"string", luaopen_string, NULL, (const luaL_Reg[]){{"rep", string_rep}, {0}}},
    {"table", luaopen_table, NULL,
     (const luaL_Reg[]){
         {"insert", table_insert}, {"remove", table_shift}, {"move", table_move}, {0}}},
};

/* Its upvalue is `ks`. */
static int require_kubestatus(lua_State *S) {
    lua_pushvalue(S, lua_upvalueindex(1));
    if (ks_is(ks_check_text(S, 1), "kubestatus")) return 1;
    return luaL_error(S, "a policy may only require kubestatus");
}

/* Its upvalues are the host's `on_undefined`, and the name of the table. */
static int index_undefined(lua_State *S) {
    lua_pushvalue(S, lua_upvalueindex(2));
    lua_replace(S, 1);
    return ks_call_original(S);
}

enum { SOURCE = 1, KS, NEW_POLICY, ON_UNDEFINED };

/* Gives the table on top a metatable, which it leaves in its place. */
static void watch_undefined(lua_State *S, const char *name) {
    lua_createtable(S, 0, 2);
    lua_pushvalue(S, ON_UNDEFINED);
    lua_pushstring(S, name);
    lua_pushcclosure(S, index_undefined, 2);
    lua_setfield(S, -2, "__index");
    lua_pushvalue(S, -1);
    lua_setmetatable(S, -3);
    lua_remove(S, -2);
}

/* run(source, ks, new_policy, on_undefined) -> what the source returns */
static int run(lua_State *S) {
    ks_text source = ks_check_text(S, SOURCE);
    ks_push_library(S, &base);
    for (size_t i = 0; i < KS_COUNT(libraries); i++) {
        ks_push_library(S, &libraries[i]);
        lua_setglobal(S, libraries[i].name);
    }
    watch_undefined(S, "");
    lua_getfield(S, KS, "policy");
    watch_undefined(S, "ks.policy.");
    lua_pushvalue(S, NEW_POLICY);
    lua_setfield(S, -2, "__call");
    lua_pushvalue(S, KS);
    watch_undefined(S, "ks.");
    lua_pushvalue(S, KS);
    lua_setglobal(S, "ks");
    lua_pushvalue(S, KS);
    lua_pushcclosure(S, require_kubestatus, 1);
    lua_setglobal(S, "require");

    if (source.data[0] == LUA_SIGNATURE[0]) return luaL_error(S, "bytecode is not accepted");
    if (luaL_loadbuffer(S, source.data, source.size, "=" KS_BRIDGE_CHUNK_NAME)) return lua_error(S);
    ks_start_counting(S);
    lua_call(S, 0, 1);
    return 1;
}

/* core.policy_runner(error_prefix) -> run */
static int policy_runner(lua_State *L) {
    ks_push_bridged(L, run, luaL_checkstring(L, 1));
    return 1;
}

void ks_open_policy(lua_State *L) {
    ks_register_bridge(L);
    ks_add_functions(L, (const luaL_Reg[]){{"policy_runner", policy_runner}, {0}});
}
