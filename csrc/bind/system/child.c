/* core.spawn and core.executable, for exec credential plugins. */
#include "io/child.h"
#include "bind/modules.h"
#include "bind/table.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHILD_TYPE "kubestatus.Child"

/* core.spawn(argv, environment, keeps_stdin) -> child | nil, message, is_missing */
static int spawn(lua_State *L) {
    ks_command command = {.keeps_stdin = lua_toboolean(L, 3)};
    lua_settop(L, 2);
    command.argv = ks_check_strings(L, 1);
    command.extra_environment = ks_check_strings(L, 2);
    luaL_argcheck(L, command.argv[0], 1, "a program expected");
    ks_child *child = ks_new_userdata(L, CHILD_TYPE, sizeof *child);
    if (ks_child_start(child, &command)) return 1;
    ks_child_close(child);
    lua_pushnil(L);
    lua_pushstring(L, strerror(child->error));
    lua_pushboolean(L, child->error == ENOENT);
    return 3;
}

/* child:outcome() -> {output, exit_code?, error?} | nothing while it runs */
static int outcome(lua_State *L) {
    ks_child *child = luaL_checkudata(L, 1, CHILD_TYPE);
    if (!ks_child_step(child)) return 0;
    lua_createtable(L, 0, 3);
    ks_set_text_even_if_empty(L, "output", ks_buffer_text(&child->output));
    if (child->exit_code >= 0) ks_set_int(L, "exit_code", ks_int_of(child->exit_code));
    if (child->error) {
        ks_set_string(L, "error",
                      child->error == EFBIG ? "it printed more than 1 MiB"
                                            : strerror(child->error));
    }
    return 1;
}

static int close_child(lua_State *L) {
    ks_child_close(luaL_checkudata(L, 1, CHILD_TYPE));
    return 0;
}

/* core.executable(path) -> absolute path | nothing unless it is a file that may be run */
static int executable(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || access(path, X_OK) != 0) return 0;
    char folder[PATH_MAX];
    if (*path == '/') {
        lua_pushstring(L, path);
    } else if (getcwd(folder, sizeof folder)) {
        lua_pushfstring(L, "%s/%s", folder, path);
    } else {
        return 0;
    }
    return 1;
}

void ks_open_child(lua_State *L) {
    ks_register_type(L, CHILD_TYPE, (const luaL_Reg[]){{"outcome", outcome}, {0}}, close_child);
    ks_add_functions(L, (const luaL_Reg[]){{"spawn", spawn}, {"executable", executable}, {0}});
}
