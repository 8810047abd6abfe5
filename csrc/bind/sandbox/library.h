/* The functions that replace Lua's own in the sandbox. Each has the original as its upvalue. */
#ifndef KS_BIND_SANDBOX_LIBRARY_H
#define KS_BIND_SANDBOX_LIBRARY_H

#include "bind/sandbox/sandbox.h"

#include <limits.h>

#if LUA_VERSION_NUM < 502
#define lua_rawlen lua_objlen
#endif

typedef struct {
    const char *name;
    lua_CFunction open; /* NULL if the base library has opened it */
    const char *kept;   /* names, each between spaces; NULL for all */
    const luaL_Reg *replacements;
} ks_library;

/* Pushes the library's own table, changed in place because strings reach theirs as methods. */
void ks_push_library(lua_State *S, const ks_library *each);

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
