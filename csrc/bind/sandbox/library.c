/* The globals of a script: the harmless part of gopher-lua's library, alike on every Lua.
 * LuaJIT's compiler, whose loops call no hook, stays off because `jit` is never opened. */
#include "bind/sandbox/library.h"

#include <lualib.h>
#include <time.h>

static int do_nothing(lua_State *S) {
    (void)S;
    return 0;
}

static int base_tostring(lua_State *S) {
    luaL_checkany(S, 1);
    ks_sandbox_spell_number(S, 1);
    return ks_call_original(S);
}

/* A finalizer would run with hooks off. Lua looks for one only now, and gopher-lua never does. */
static int base_setmetatable(lua_State *S) {
    enum { TABLE = 1, METATABLE, KEY };
    luaL_checktype(S, TABLE, LUA_TTABLE);
    if (!lua_istable(S, METATABLE)) return ks_call_original(S);
    if (luaL_getmetafield(S, TABLE, "__metatable")) {
        return luaL_error(S, "cannot change a protected metatable");
    }
    lua_settop(S, METATABLE);
    lua_pushliteral(S, "__gc");
    lua_pushvalue(S, KEY);
    lua_rawget(S, METATABLE);
    lua_pushvalue(S, KEY);
    lua_pushnil(S);
    lua_rawset(S, METATABLE);
    lua_pushvalue(S, METATABLE);
    lua_setmetatable(S, TABLE);
    lua_rawset(S, METATABLE);
    lua_settop(S, TABLE);
    return 1;
}

/* Its upvalue holds the libraries by name. */
static int base_require(lua_State *S) {
    const char *name = luaL_checkstring(S, 1);
    lua_getfield(S, lua_upvalueindex(1), name);
    return lua_isnil(S, -1) ? luaL_error(S, "module '%s' is not available to scripts", name) : 1;
}

static int date_field(lua_State *S, const char *key, int otherwise) {
    const int most = 1000000000;
    lua_getfield(S, 1, key);
    int value = lua_isnumber(S, -1) ? ks_check_truncated(S, -1) : otherwise;
    lua_pop(S, 1);
    if (value < -most || value > most) luaL_error(S, "the date's %s is missing or unfit", key);
    return value;
}

static int push_now(lua_State *S) {
    lua_getfield(S, LUA_REGISTRYINDEX, "now");
    return 1;
}

/* Dates are in UTC, like Kubernetes' timestamps, so that a verdict is the same in any zone. */
static int os_time(lua_State *S) {
    if (lua_isnoneornil(S, 1)) return push_now(S);
    luaL_checktype(S, 1, LUA_TTABLE);
    struct tm date = {.tm_year = date_field(S, "year", INT_MIN) - 1900};
    date.tm_mon = date_field(S, "month", INT_MIN) - 1;
    date.tm_mday = date_field(S, "day", INT_MIN);
    date.tm_hour = date_field(S, "hour", 12);
    date.tm_min = date_field(S, "min", 0);
    date.tm_sec = date_field(S, "sec", 0);
    ks_push_integer(S, timegm(&date));
    return 1;
}

static int os_date(lua_State *S) {
    const char *format = luaL_optstring(S, 1, "%c");
    lua_settop(S, 2);
    if (lua_isnil(S, 2)) {
        push_now(S);
        lua_replace(S, 2);
    }
    lua_pushfstring(S, "!%s", format + (*format == '!'));
    lua_replace(S, 1);
    return ks_call_original(S);
}

#if LUA_VERSION_NUM < 502
#define OPEN_COROUTINE NULL
#else
#define OPEN_COROUTINE luaopen_coroutine
#endif

static const luaL_Reg no_replacements[] = {{0}};

static const ks_library libraries[] = {
    {"_G", luaopen_base,
     " _G assert coroutine error getmetatable ipairs next pairs pcall rawequal rawget rawset select"
     " tonumber type xpcall ",
     (const luaL_Reg[]){{"collectgarbage", do_nothing},
                        {"print", do_nothing},
                        {"setmetatable", base_setmetatable},
                        {"tostring", base_tostring},
                        {"unpack", ks_sandbox_unpack},
                        {0}}},
    {"coroutine", OPEN_COROUTINE, " create resume running status wrap yield ", no_replacements},
    {"math", luaopen_math,
     " abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp huge ldexp log log10 max min"
     " modf pi pow rad random randomseed sin sinh sqrt tan tanh ",
     no_replacements},
    {"os", luaopen_os, " difftime ", (const luaL_Reg[]){{"date", os_date}, {"time", os_time}, {0}}},
    {"string", luaopen_string, " char find gmatch gsub len lower match reverse upper ",
     ks_sandbox_string_functions},
    {"table", luaopen_table, " ", ks_sandbox_table_functions},
};

static bool is_offered(const ks_library *each, const char *name) {
    if (!each->kept) return true;
    for (const luaL_Reg *r = each->replacements; r->name; r++) {
        if (strcmp(r->name, name) == 0) return true;
    }
    for (const char *p = each->kept; (p = strstr(p + 1, name)) != NULL;) {
        if (p[-1] == ' ' && p[strlen(name)] == ' ') return true;
    }
    return false;
}

void ks_push_library(lua_State *S, const ks_library *each) {
    if (each->open) {
        lua_pushcfunction(S, each->open);
        lua_call(S, 0, 1);
    } else {
        lua_getglobal(S, each->name);
    }
    for (lua_pushnil(S); lua_next(S, -2);) {
        lua_pop(S, 1);
        if (is_offered(each, lua_tostring(S, -1))) continue;
        lua_pushvalue(S, -1);
        lua_pushnil(S);
        lua_rawset(S, -4);
    }
    for (const luaL_Reg *r = each->replacements; r->name; r++) {
        lua_getfield(S, -1, r->name);
        lua_pushcclosure(S, r->func, 1);
        lua_setfield(S, -2, r->name);
    }
}

void ks_sandbox_set_clock(lua_State *S, int64_t now) {
    ks_push_integer(S, now);
    lua_setfield(S, LUA_REGISTRYINDEX, "now");
}

void ks_sandbox_open_libraries(lua_State *S) {
    lua_newtable(S);
    for (const ks_library *each = libraries; each < libraries + KS_COUNT(libraries); each++) {
        ks_push_library(S, each);
        lua_pushvalue(S, -1);
        lua_setglobal(S, each->name);
        lua_setfield(S, -2, each->name);
    }
    lua_pushcclosure(S, base_require, 1);
    lua_setglobal(S, "require");
    lua_newtable(S);
    lua_setglobal(S, "actionParams");
}
