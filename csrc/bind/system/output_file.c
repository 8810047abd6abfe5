/* A file that the command will write a result to. The library never calls this. */
#include "bind/modules.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUTPUT_FILE_TYPE "kubestatus.OutputFile"

/* To append, and not to be inherited by a child. */
#define MODE "ae"

typedef struct {
    FILE *stream; /* a plain file is opened again, since it may be replaced in the meantime */
    int error;    /* the first */
    bool has_begun;
    char path[];
} output_file;

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Opened again, a redirected stream would be written over, and a socket cannot be. */
static FILE *standard_stream_at(const char *path) {
    if (strcmp(path, "-") == 0) return stdout;
    struct stat named, open;
    if (stat(path, &named) != 0) return NULL;
    if (fstat(STDOUT_FILENO, &open) == 0 && is_same(&named, &open)) return stdout;
    return fstat(STDERR_FILENO, &open) == 0 && is_same(&named, &open) ? stderr : NULL;
}

static bool is_among(lua_State *L, int list, const struct stat *file) {
    bool is_found = false;
    for (lua_pushnil(L); lua_next(L, list); lua_pop(L, 1)) {
        const char *path = luaL_checkstring(L, -1);
        struct stat other;
        int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other);
        is_found |= result == 0 && is_same(file, &other);
    }
    return is_found;
}

static void note(output_file *file, bool has_failed) {
    if (has_failed && !file->error) file->error = errno;
}

static void release(output_file *file) {
    FILE *stream = file->stream;
    file->stream = NULL;
    if (stream) note(file, (stream == stdout || stream == stderr ? fflush : fclose)(stream) != 0);
}

static int refuse(lua_State *L, const char *reason) {
    lua_pushnil(L);
    lua_pushstring(L, reason);
    return 2;
}

/* core.output_file(path, taken, appended) -> file | nil, reason */
static int open_file(lua_State *L) {
    enum { TAKEN = 2, APPENDED };
    size_t size;
    const char *path = luaL_checklstring(L, 1, &size);
    luaL_checktype(L, TAKEN, LUA_TTABLE);
    luaL_checktype(L, APPENDED, LUA_TTABLE);
    output_file *file = ks_new_userdata(L, OUTPUT_FILE_TYPE, sizeof *file + size + 1);
    memcpy(file->path, path, size + 1);
    file->stream = standard_stream_at(path);
    if (file->stream) return 1;
    file->stream = fopen(path, MODE);
    struct stat about;
    if (!file->stream || fstat(fileno(file->stream), &about) != 0)
        return refuse(L, strerror(errno));
    if (!S_ISREG(about.st_mode)) return 1;
    bool is_taken = is_among(L, TAKEN, &about);
    if (!is_taken && !is_among(L, APPENDED, &about))
        note(file, ftruncate(fileno(file->stream), 0) != 0);
    release(file);
    if (is_taken) return refuse(L, "this command uses that file already");
    return file->error ? refuse(L, strerror(file->error)) : 1;
}

/* file:write(text) */
static int write_text(lua_State *L) {
    output_file *file = luaL_checkudata(L, 1, OUTPUT_FILE_TYPE);
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    if (file->error) return 0;
    /* A reader that has gone must not end the command, and so hide its exit code. */
    if (!file->has_begun) (void)signal(SIGPIPE, SIG_IGN);
    file->has_begun = true;
    if (!file->stream) file->stream = fopen(file->path, MODE);
    note(file, !file->stream || fwrite(text, 1, size, file->stream) != size);
    return 0;
}

/* file:finish() -> reason? */
static int finish(lua_State *L) {
    output_file *file = luaL_checkudata(L, 1, OUTPUT_FILE_TYPE);
    release(file);
    if (file->error) lua_pushstring(L, strerror(file->error));
    return file->error != 0;
}

static int close_file(lua_State *L) {
    release(luaL_checkudata(L, 1, OUTPUT_FILE_TYPE));
    return 0;
}

/* core.is_among_files(path, others) -> boolean */
static int is_among_files(lua_State *L) {
    struct stat about;
    luaL_checktype(L, 2, LUA_TTABLE);
    return ks_return_boolean(L,
                             stat(luaL_checkstring(L, 1), &about) == 0 && is_among(L, 2, &about));
}

void ks_open_output_file(lua_State *L) {
    static const luaL_Reg methods[] = {{"write", write_text}, {"finish", finish}, {0}};
    ks_register_type(L, OUTPUT_FILE_TYPE, methods, close_file);
    ks_add_functions(
        L, (const luaL_Reg[]){{"output_file", open_file}, {"is_among_files", is_among_files}, {0}});
}
