/* The command as one static executable: Lua, the modules, and what bin/kubestatus gets from the
 * `lua` program. */
#include "modules.h"

#include <lauxlib.h>
#include <lualib.h>
#include <nss.h>
#include <signal.h>
#include <stdio.h>

enum { INTERNAL_ERROR = 2 };

int luaopen_kubestatus_core(lua_State *L);
int luaopen_cjson(lua_State *L);
int luaopen_cjson_safe(lua_State *L);

static lua_State *running;

static void raise_interrupt(lua_State *L, lua_Debug *unused) {
    (void)unused;
    lua_sethook(L, NULL, 0, 0);
    luaL_error(L, "interrupted!"); /* the words of the `lua` program, which the modules know */
}

static void on_interrupt(int unused) {
    (void)unused;
    /* NOLINTNEXTLINE(bugprone-signal-handler): Lua documents this one call as safe here */
    lua_sethook(running, raise_interrupt, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

static int load_module(lua_State *L) {
    const ks_module *module = lua_touserdata(L, lua_upvalueindex(1));
    if (luaL_loadbufferx(L, (const char *)module->bytecode, module->size, module->name, "b"))
        return lua_error(L);
    lua_pushstring(L, module->name);
    lua_call(L, 1, 1);
    return 1;
}

static void preload_modules(lua_State *L) {
    static const luaL_Reg in_c[] = {
        {"kubestatus.core", luaopen_kubestatus_core},
        {"cjson", luaopen_cjson},
        {"cjson.safe", luaopen_cjson_safe},
        {0},
    };
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    luaL_setfuncs(L, in_c, 0);
    for (const ks_module *module = ks_modules; module->name; module++) {
        lua_pushlightuserdata(L, (void *)module);
        lua_pushcclosure(L, load_module, 1);
        lua_setfield(L, -2, module->name);
    }
    lua_pop(L, 1);
}

/* run(argv) -> exit_code */
static int run(lua_State *L) {
    char **argv = lua_touserdata(L, 1);
    luaL_openlibs(L);
    preload_modules(L);
    lua_gc(L, LUA_GCGEN, 0, 0);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "kubestatus.cli");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, "main");
    lua_newtable(L);
    for (int i = 0; argv[i]; i++) {
        lua_pushstring(L, argv[i]);
        lua_rawseti(L, -2, i);
    }
    lua_pushstring(L, ks_libraries);
    lua_call(L, 2, 1);
    return 1;
}

int main(int count, char **argv) {
    (void)count;
    /* These two are built in. For any other that nsswitch.conf names, glibc would load the system's
     * module, which was made for another glibc. */
    __nss_configure_lookup("hosts", "files dns");

    lua_State *L = running = luaL_newstate();
    if (L) {
        /* A second Ctrl-C ends a process that the first could not reach. */
        const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
        sigaction(SIGINT, &action, NULL);
        lua_pushcfunction(L, run);
        lua_pushlightuserdata(L, argv);
        if (lua_pcall(L, 1, 1, 0) == LUA_OK) return (int)lua_tointeger(L, -1);
    }
    (void)fprintf(stderr, "kubestatus: %s\n", L ? lua_tostring(L, -1) : "not enough memory");
    return INTERNAL_ERROR;
}
