/* The functions that replace Lua's own in the sandbox. Each has the original as its upvalue. */
#ifndef KS_BIND_SANDBOX_LIBRARY_H
#define KS_BIND_SANDBOX_LIBRARY_H

#include "bind/sandbox/sandbox.h"

#include <limits.h>

extern const luaL_Reg ks_sandbox_string_functions[], ks_sandbox_table_functions[];

int ks_sandbox_unpack(lua_State *S);

/* Hands the whole stack to the original, and returns what that does. */
static inline int ks_call_original(lua_State *S) {
    lua_pushvalue(S, lua_upvalueindex(1));
    lua_insert(S, 1);
    lua_call(S, lua_gettop(S) - 1, LUA_MULTRET);
    return lua_gettop(S);
}

/* Drops a fraction, as Lua 5.1 does, and stays a step inside the range of int. */
static inline int ks_check_truncated(lua_State *S, int index) {
    const int most = INT_MAX - 1;
    lua_Number number = luaL_checknumber(S, index);
    return number >= most ? most : number > -most ? (int)number : -most;
}

#endif
