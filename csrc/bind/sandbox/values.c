/* Copies the object into the script's state, and reads the answer out of it. */
#include "base/limits.h"
#include "bind/sandbox/sandbox.h"
#include "bind/table.h"

#include <math.h>

enum { SLOTS_PER_LEVEL = 4 };

/* NOLINTBEGIN(misc-no-recursion): `depth` bounds it. */
static void copy_value(lua_State *S, lua_State *L, int depth);

/* Whole numbers become integers, as far as a double holds them all. */
static void copy_number(lua_State *S, lua_Number number) {
    if (number >= -0x1p53 && number <= 0x1p53 && (lua_Number)(int64_t)number == number) {
        ks_push_integer(S, (int64_t)number);
    } else {
        lua_pushnumber(S, number);
    }
}

static void copy_items(lua_State *S, lua_State *L, int count, int depth) {
    for (int i = 1, kept = 0; i <= count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, i);
        if (ks_is_null(L, -1)) continue;
        copy_value(S, L, depth);
        lua_rawseti(S, -2, ++kept);
    }
}

static void copy_members(lua_State *S, lua_State *L, int depth) {
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        ks_text key = ks_to_text(L, -2);
        if (!key.data) luaL_error(S, "a table is neither an array nor an object");
        if (ks_is_null(L, -1)) continue;
        ks_push_text(S, key);
        copy_value(S, L, depth);
        lua_rawset(S, -3);
    }
}

static void copy_table(lua_State *S, lua_State *L, int depth) {
    if (depth > KS_MAX_BUILT_DEPTH || !lua_checkstack(L, SLOTS_PER_LEVEL)) {
        luaL_error(S, KS_BUILT_TOO_DEEP);
    }
    luaL_checkstack(S, SLOTS_PER_LEVEL, NULL);
    int count = ks_array_length(L, lua_gettop(L));
    lua_createtable(S, count > 0 ? count : 0, count < 0 ? ks_count_fields(L, lua_gettop(L)) : 0);
    if (count > 0) {
        copy_items(S, L, count, depth);
    } else {
        copy_members(S, L, depth);
    }
}

static void copy_value(lua_State *S, lua_State *L, int depth) {
    ks_sandbox_charge(S, 1);
    switch (lua_type(L, -1)) {
    case LUA_TSTRING: ks_push_text(S, ks_to_text(L, -1)); break;
    case LUA_TNUMBER: copy_number(S, lua_tonumber(L, -1)); break;
    case LUA_TBOOLEAN: lua_pushboolean(S, lua_toboolean(L, -1)); break;
    case LUA_TTABLE: copy_table(S, L, depth + 1); break;
    default: luaL_error(S, "it holds a %s", luaL_typename(L, -1));
    }
}

void ks_sandbox_copy_object(lua_State *S, lua_State *L) { copy_value(S, L, 0); }

/* Argo CD passes the answer through JSON, and fails if any part of it does not fit. */
static void check_is_json(lua_State *S, int depth) {
    const char *refusal = "the result cannot be written as JSON: %s";
    ks_sandbox_charge(S, 1);
    int type = lua_type(S, -1);
    if (type == LUA_TSTRING || type == LUA_TBOOLEAN) return;
    if (type == LUA_TNUMBER) {
        if (!isfinite(lua_tonumber(S, -1))) luaL_error(S, refusal, "a number is not finite");
        return;
    }
    if (type != LUA_TTABLE) {
        luaL_error(S, refusal, lua_pushfstring(S, "it holds a %s", luaL_typename(S, -1)));
    }
    if (depth > KS_MAX_BUILT_DEPTH) luaL_error(S, refusal, KS_BUILT_TOO_DEEP);
    luaL_checkstack(S, SLOTS_PER_LEVEL, NULL);
    bool is_array = ks_array_length(S, lua_gettop(S)) >= 0;
    for (lua_pushnil(S); lua_next(S, -2); lua_pop(S, 1)) {
        if (!is_array && lua_type(S, -2) != LUA_TSTRING) {
            luaL_error(S, refusal, "a table is neither an array nor an object");
        }
        check_is_json(S, depth + 1);
    }
}
/* NOLINTEND(misc-no-recursion) */

/* False when the member is there but is not a string. */
static bool read_text(lua_State *S, const char *key, ks_text *text) {
    lua_pushstring(S, key);
    lua_rawget(S, -2);
    *text = ks_to_text(S, -1);
    bool fits = text->data || lua_isnil(S, -1);
    lua_pop(S, 1);
    return fits;
}

static ks_health unknown(const char *why) {
    return (ks_health){ks_text_of("Unknown"), ks_text_of(why)};
}

ks_health ks_sandbox_read_answer(lua_State *S, bool keeps_wrong_types) {
    const ks_health no_answer = {0};
    luaL_checkstack(S, SLOTS_PER_LEVEL, NULL);
    if (lua_isnil(S, -1)) return no_answer;
    if (!lua_istable(S, -1)) {
        const char *type = luaL_typename(S, -1);
        return unknown(lua_pushfstring(S, "expect table output from Lua script, not %s", type));
    }
    check_is_json(S, 1);
    ks_health health;
    if (ks_array_length(S, lua_gettop(S)) >= 0) return no_answer;
    bool has_fit_status = read_text(S, "status", &health.status);
    bool has_fit_message = read_text(S, "message", &health.message);
    if (!(has_fit_status && has_fit_message) && !keeps_wrong_types) return no_answer;
    if (!has_fit_message)
        health.message = ks_text_of("the health script's message is not a string");
    bool is_status =
        ks_is_among(health.status, "Healthy Suspended Progressing Missing Degraded Unknown");
    return is_status ? health : unknown("Lua returned an invalid health status");
}
