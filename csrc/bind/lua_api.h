/* Small helpers over the part of Lua's C API that 5.4, 5.3 and LuaJIT share. */
#ifndef KS_BIND_LUA_API_H
#define KS_BIND_LUA_API_H

#include "base/integer.h"

#include <lauxlib.h>
#include <lua.h>

/* LuaJIT has these, but LuaRocks may build for it with the headers of Lua 5.1, which do not. */
#ifndef luaL_newlib
LUALIB_API void *luaL_testudata(lua_State *L, int index, const char *type);
LUA_API int lua_isyieldable(lua_State *L);
#endif

static inline void ks_push_text(lua_State *L, ks_text text) {
    lua_pushlstring(L, text.size ? text.data : "", text.size);
}

static inline void ks_push_integer(lua_State *L, int64_t value) {
#if LUA_VERSION_NUM >= 503
    lua_pushinteger(L, (lua_Integer)value);
#else
    lua_pushnumber(L, (lua_Number)value);
#endif
}

/* As an integer if it is whole, so that it prints the same on every Lua. */
static inline void ks_push_number(lua_State *L, double value) {
    bool is_whole = value > -0x1p53 && value < 0x1p53 && value == (double)(int64_t)value;
    is_whole ? ks_push_integer(L, (int64_t)value) : lua_pushnumber(L, value);
}

static inline ks_text ks_check_text(lua_State *L, int index) {
    ks_text text;
    text.data = luaL_checklstring(L, index, &text.size);
    return text;
}

/* These push a function's result, and return 1, or 0 if it is absent or empty. */
static inline int ks_return_text(lua_State *L, ks_text text) {
    ks_push_text(L, text);
    return text.size > 0;
}

static inline int ks_return_int(lua_State *L, ks_int number) {
    ks_push_integer(L, ks_or(number, 0));
    return ks_has(number);
}

static inline int ks_return_boolean(lua_State *L, bool value) {
    lua_pushboolean(L, value);
    return 1;
}

/* NULL data unless the value is a string. Numbers are not converted. */
static inline ks_text ks_to_text(lua_State *L, int index) {
    ks_text text = {0};
    if (lua_type(L, index) == LUA_TSTRING) text.data = lua_tolstring(L, index, &text.size);
    return text;
}

/* Absent unless the value is a whole number. */
ks_int ks_to_int(lua_State *L, int index);

/* cjson's null is the NULL light userdata. */
static inline bool ks_is_null(lua_State *L, int index) {
    return lua_islightuserdata(L, index) && !lua_touserdata(L, index);
}

/* Whether the table on top has an item 1, which tells an array from an object. */
bool ks_has_items(lua_State *L);

/* A field of the table at `index`. The text lives as long as the table holds it. */
ks_text ks_text_field(lua_State *L, int index, const char *key);
ks_int ks_int_field(lua_State *L, int index, const char *key);
bool ks_boolean_field(lua_State *L, int index, const char *key);

/* Pushes a field without asking a metatable, and returns its type. */
int ks_push_own(lua_State *L, int index, const char *key);

/* Of the table at an absolute index. */
int ks_count_fields(lua_State *L, int index);

/* Sets in the table on top all that the one at an absolute index has. */
void ks_copy_fields(lua_State *L, int index);

/* These set a field of the table on top. The first three leave out what is absent or empty. */
void ks_set_text(lua_State *L, const char *key, ks_text text);
void ks_set_string(lua_State *L, const char *key, const char *string);
void ks_set_int(lua_State *L, const char *key, ks_int number);
void ks_set_text_even_if_empty(lua_State *L, const char *key, ks_text text);
void ks_set_boolean(lua_State *L, const char *key, bool value);

/* The metatable of every failure. util/failure.lua gets it as core.Failure. */
#define KS_FAILURE_TYPE "kubestatus.Failure"

/* Raises the failure {code = "input", message = message}. Like luaL_error, it never returns. */
int ks_input_failure(lua_State *L, ks_text message);

/* Only pushes it, so that it can be given more fields. */
void ks_push_input_failure(lua_State *L, ks_text message);

/* Returns nil and a message to Lua. */
int ks_return_refusal(lua_State *L, const char *message);

/* Adds functions to the table on top. */
void ks_add_functions(lua_State *L, const luaL_Reg *functions);

/* The set of the empty tables that JSON output must write as arrays. */
void ks_push_empty_arrays(lua_State *L);

/* Adds the table on top to that set, if it is empty. */
void ks_mark_array(lua_State *L);

/* Whether the table on top has an item 1 or is in that set. */
bool ks_is_array(lua_State *L);

/* Pushes a zeroed userdata of a registered type. From here on its __gc owns what it holds. */
void *ks_new_userdata(lua_State *L, const char *type, size_t size);

/* Pops a table and keeps it with the userdata at `index`, or pushes that table. */
static inline void ks_set_attachment(lua_State *L, int index) {
#if LUA_VERSION_NUM >= 503
    lua_setuservalue(L, index);
#else
    lua_setfenv(L, index);
#endif
}

static inline void ks_push_attachment(lua_State *L, int index) {
#if LUA_VERSION_NUM >= 503
    lua_getuservalue(L, index);
#else
    lua_getfenv(L, index);
#endif
}

/* `close` becomes the method of that name, __gc and __close. `methods` may be NULL. */
void ks_register_type(lua_State *L, const char *type, const luaL_Reg *methods, lua_CFunction close);

#endif
