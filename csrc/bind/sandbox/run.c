/* core.run_script: runs a health script, and turns what comes of it into a result.
 * Making a state and compiling take far longer than a run, so each run starts from an image. */
#include "bind/modules.h"
#include "bind/sandbox/sandbox.h"
#include "io/clock.h"

#define SANDBOX_TYPE "kubestatus.Sandbox"
#define IMAGE_TYPE "kubestatus.ScriptImage"
#define IMAGES_KEY "kubestatus.script_images"

typedef struct {
    ks_limits limits; /* first, since the state's allocator leads to it */
    lua_State *host;
    ks_text source;
    ks_image *image;
    bool keeps_wrong_types;
    int64_t now;

    enum { PREPARING, COPYING, RUNNING } stage;
    ks_health answer;
} sandbox;

static int prepare_protected(lua_State *S) {
    ks_sandbox_open_libraries(S);
    ks_sandbox_load(S, ((sandbox *)ks_limits_of(S))->source);
    lua_gc(S, LUA_GCCOLLECT, 0); /* or every run might begin with that */
    return 1;
}

/* The image has the script on its stack, or else why that cannot be compiled. */
static void prepare(sandbox *box) {
    ks_free_image(box->image); /* of an attempt that was stopped */
    box->limits.image = box->image;
    lua_State *S = ks_new_limited_state(&box->limits);
    lua_pushcfunction(S, prepare_protected);
    (void)lua_pcall(S, 0, 1, 0);
    ks_save_image(S);
}

static int run_protected(lua_State *S) {
    sandbox *box = (sandbox *)ks_limits_of(S);
    ks_sandbox_set_clock(S, box->now);
    box->stage = COPYING;
    ks_sandbox_copy_object(S, box->host);
    lua_setglobal(S, "obj");
    box->stage = RUNNING;
    if (!lua_isfunction(S, 1)) return lua_error(S);
    lua_pushnil(S); /* the answer of a script that returns nothing */
    lua_insert(S, 1);
    ks_start_counting(S);
    lua_call(S, 0, LUA_MULTRET);
    lua_sethook(S, NULL, 0, 0);
    box->answer = ks_sandbox_read_answer(S, box->keeps_wrong_types);
    return 1;
}

/* Leaves an answer or a problem, which may point into the state's memory. */
static void run(sandbox *box) {
    box->limits.stack_base = (uintptr_t)__builtin_frame_address(0);
    if (setjmp(box->limits.on_stop)) return;
    if (!box->image->S) prepare(box);
    lua_State *S = ks_restore_image(box->image, &box->limits);
    lua_pushcfunction(S, run_protected);
    lua_insert(S, 1);
    if (lua_pcall(S, 1, 1, 0) == 0) return;
    ks_sandbox_spell_number(S, lua_gettop(S));
    if (!lua_isstring(S, -1)) lua_pushfstring(S, "raised a %s value", luaL_typename(S, -1));
    box->limits.problem = ks_to_text(S, -1);
}

/* Pushes "NAME:LINE: PROBLEM". */
static void push_problem(lua_State *L, const sandbox *box, ks_text name) {
    ks_text problem = box->limits.problem;
    ks_push_text(L, name);
    if (ks_starts_with(problem, ks_text_of(KS_CHUNK_NAME ":"))) {
        lua_pushliteral(L, "");
        problem =
            ks_text_between(problem.data + strlen(KS_CHUNK_NAME), problem.data + problem.size);
    } else {
        lua_pushfstring(L, box->limits.line ? ":%d: " : ": ", box->limits.line);
    }
    ks_push_text(L, problem);
    lua_concat(L, 3);
}

static void push_health(lua_State *L, const sandbox *box, ks_text name) {
    ks_health health = box->answer;
    if (box->limits.problem.data) {
        push_problem(L, box, name);
        health = (ks_health){ks_text_of("Unknown"), ks_to_text(L, -1)};
    }
    lua_createtable(L, 0, 2);
    ks_set_text_even_if_empty(L, "status", health.status);
    ks_set_text_even_if_empty(L, "message", health.message);
}

/* Images are kept by their source, until the collector takes them. */
static ks_image *push_image(lua_State *L, int source) {
    lua_getfield(L, LUA_REGISTRYINDEX, IMAGES_KEY);
    lua_pushvalue(L, source);
    lua_rawget(L, -2);
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        ks_new_userdata(L, IMAGE_TYPE, sizeof(ks_image));
        lua_pushvalue(L, source);
        lua_pushvalue(L, -2);
        lua_rawset(L, -4);
    }
    lua_remove(L, -2);
    return lua_touserdata(L, -1);
}

/* core.run_script(source, name, object, keeps_wrong_types?, now?) -> health */
static int run_script(lua_State *L) {
    enum { SOURCE = 1, NAME, OBJECT, KEEPS_WRONG_TYPES, NOW, IMAGE, SANDBOX };
    ks_text source = ks_check_text(L, SOURCE), name = ks_check_text(L, NAME);
    luaL_checktype(L, OBJECT, LUA_TTABLE);
    lua_settop(L, NOW);
    ks_image *image = push_image(L, SOURCE);
    sandbox *box = ks_new_userdata(L, SANDBOX_TYPE, sizeof *box);
    box->limits.blocks = (ks_block){&box->limits.blocks, &box->limits.blocks};
    box->host = L;
    box->source = source;
    box->image = image;
    box->keeps_wrong_types = lua_toboolean(L, KEEPS_WRONG_TYPES);
    box->now = ks_or(ks_to_int(L, NOW), (int64_t)ks_unix_time());
    lua_pushvalue(L, OBJECT);
    run(box);
    lua_settop(L, SANDBOX);
    bool is_refused = box->limits.problem.data && box->stage == COPYING;
    if (is_refused) {
        lua_pushfstring(L, "cannot give the object to a script: %s", box->limits.problem.data);
    } else {
        push_health(L, box, name);
    }
    ks_free_blocks(&box->limits);
    return is_refused ? ks_input_failure(L, ks_to_text(L, -1)) : 1;
}

static int close_sandbox(lua_State *L) {
    ks_free_blocks(luaL_checkudata(L, 1, SANDBOX_TYPE));
    return 0;
}

static int close_image(lua_State *L) {
    ks_free_image(luaL_checkudata(L, 1, IMAGE_TYPE));
    return 0;
}

void ks_open_sandbox(lua_State *L) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    ks_set_string(L, "__mode", "v");
    lua_setmetatable(L, -2);
    lua_setfield(L, LUA_REGISTRYINDEX, IMAGES_KEY);
    ks_register_type(L, IMAGE_TYPE, NULL, close_image);
    ks_register_type(L, SANDBOX_TYPE, NULL, close_sandbox);
    ks_add_functions(L, (const luaL_Reg[]){{"run_script", run_script}, {0}});
}
