/* The files that a dump is made of, and when they were saved. */
#include "dump/folder.h"

#include "base/words.h"
#include "bind/call.h"
#include "bind/dump/input.h"
#include "bind/modules.h"
#include "dump/side_files.h"
#include "dump/time.h"

#include <sys/stat.h>

#define FOLDER_TYPE "kubestatus.Folder"

static int close_folder(lua_State *L) {
    ks_close_folder(luaL_checkudata(L, 1, FOLDER_TYPE));
    return 0;
}

/* Adds a part to the array on top. */
static void add_part(lua_State *L, int index, ks_text path, const char *flag, bool value) {
    lua_createtable(L, 0, 3);
    ks_set_text_even_if_empty(L, "name", path);
    lua_getfield(L, -1, "name");
    lua_setfield(L, -2, "path");
    ks_set_boolean(L, flag, value);
    lua_rawseti(L, -2, index);
}

static void push_folder(ks_call *call, const ks_folder *folder, ks_text path) {
    lua_State *L = call->L;
    lua_newtable(L);
    ks_set_text(L, "path", path);
    ks_set_text_even_if_empty(L, "advice", ks_unpacking_advice(folder, &call->arena));
    ks_set_int(L, "began", folder->began);
    ks_set_int(L, "ended", folder->ended);
    int others = lua_gettop(L) + 1, logs = others + 1, count = 0;
    lua_newtable(L);
    lua_newtable(L);
    KS_EACH(ks_other_file, file, folder->others) {
        ks_push_text(L, file->path);
        if (file->log_name.size) {
            ks_push_text(L, file->log_name);
            lua_pushvalue(L, -2);
            lua_rawset(L, logs);
        }
        lua_rawseti(L, others, ++count);
    }
    lua_setfield(L, others - 1, "logs");
    lua_setfield(L, others - 1, "others");
}

/* core.dump_parts(path) -> parts */
static int dump_parts(lua_State *L) {
    ks_text path = ks_check_text(L, 1);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    if (strlen(path.data) < path.size) {
        ks_text problem = ks_format(&call.arena, "%t: a path cannot hold a NUL", path);
        return ks_input_failure(L, ks_printable(&call.arena, problem));
    }
    struct stat about;
    bool exists = stat(path.data, &about) == 0;
    if (!exists || !S_ISDIR(about.st_mode)) {
        lua_newtable(L);
        add_part(L, 1, path, "is_pipe", exists && !S_ISREG(about.st_mode));
        return 1;
    }
    ks_folder *folder = ks_new_userdata(L, FOLDER_TYPE, sizeof *folder);
    ks_raise_any(&call.arena, ks_printable(&call.arena, ks_walk_folder(folder, &call.arena, path)));
    ks_close_folder(folder);
    lua_createtable(L, (int)folder->parts.count, 1);
    int count = 0;
    KS_EACH(ks_text, part, folder->parts) add_part(L, ++count, *part, "is_in_folder", true);
    push_folder(&call, folder, path);
    lua_setfield(L, -2, "folder");
    return 1;
}

/* core.dump_time(parts, present) -> time */
static int dump_time(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_SUMMARY);
    ks_set_now(&call, 2);
    ks_dated_by dump = {0};
    lua_getfield(L, 1, "folder");
    if (lua_istable(L, -1)) {
        dump.began = ks_int_field(L, -1, "began");
        dump.ended = ks_int_field(L, -1, "ended");
    }
    for (int i = 1; lua_rawgeti(L, 1, i), lua_istable(L, -1); i++, lua_pop(L, 1)) {
        ks_text path = ks_text_field(L, -1, "path");
        if (path.data) ks_texts_add(&call.arena, &dump.paths, path);
        if (i == 1) dump.is_pipe = ks_boolean_field(L, -1, "is_pipe");
    }
    ks_dump_time time = ks_date_dump(ks_push_dump_input(L), &call.input, dump, call.context.now);
    lua_createtable(L, 0, 3);
    ks_set_int(L, "now", time.now);
    ks_set_int(L, "seen_until", time.seen_until);
    ks_set_string(L, "from", time.from);
    return 1;
}

/* core.list_folder(path) -> names | nil, message */
static int list_folder(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_folder *folder = ks_new_userdata(L, FOLDER_TYPE, sizeof *folder);
    ks_folder_entries entries = {0};
    int error = ks_list_folder(folder, &call.arena, path, &entries), count = 0;
    if (error) return ks_return_refusal(L, lua_pushfstring(L, "%s: %s", path, strerror(error)));
    lua_newtable(L);
    KS_EACH(ks_folder_entry, entry, entries) {
        lua_pushstring(L, entry->name);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

/* core.is_archive(path) -> boolean */
static int is_archive(lua_State *L) {
    return ks_return_boolean(L, ks_is_archive(ks_check_text(L, 1)));
}

void ks_open_folder(lua_State *L) {
    static const luaL_Reg functions[] = {{"dump_parts", dump_parts},
                                         {"dump_time", dump_time},
                                         {"list_folder", list_folder},
                                         {"is_archive", is_archive},
                                         {0}};
    ks_register_type(L, FOLDER_TYPE, NULL, close_folder);
    ks_add_functions(L, functions);
}
