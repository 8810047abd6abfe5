/* core.run_script, and the limits on a script.
 *
 * A limit raises no Lua error: pcall could catch one, and xpcall's handler or a __close would run
 * with hooks off. It jumps straight out of the state, which is never entered again. The allocator
 * knows every block, so the state is freed without lua_close, and no finalizer runs either. */
#include "bind/modules.h"
#include "bind/sandbox/sandbox.h"
#include "io/clock.h"

#include <setjmp.h>
#include <stdlib.h>

#define SANDBOX_TYPE "kubestatus.Sandbox"

enum {
    MAX_MEMORY = 64 << 20,
    MAX_INSTRUCTIONS = 10000000,
    MAX_SECONDS = 2,
    MAX_C_STACK = 256 << 10,
    INSTRUCTIONS_PER_CLOCK_READING = 32,
};

#define TOO_MUCH_MEMORY "stopped at the limit of 64 MiB of memory"
#define TOO_MANY_INSTRUCTIONS "stopped at the limit of 10000000 instructions"
#define TOO_SLOW "stopped at the limit of 2 s of processor time"
#define TOO_DEEP "stopped at the limit of 256 KiB of C stack"

/* It precedes each allocation, and two pointers keep the alignment that Lua needs. */
typedef struct block {
    struct block *previous, *next;
} block;

typedef struct {
    lua_State *host;
    ks_text source;
    bool keeps_misfits;

    block blocks; /* the head of a ring */
    size_t memory;
    uint64_t instructions, next_clock_reading;
    double wall_deadline, processor_deadline;
    uintptr_t stack_base;
    jmp_buf way_out;

    enum { PREPARING, COPYING, RUNNING } stage;
    int line;
    ks_text problem;
    ks_health answer;
} sandbox;

static sandbox *sandbox_of(lua_State *S) {
    void *box;
    lua_getallocf(S, &box);
    return box;
}

static _Noreturn void stop(sandbox *box, const char *why) {
    box->problem = ks_text_of(why);
    longjmp(box->way_out, 1);
}

static void *allocate(void *owner, void *data, size_t old_size, size_t size) {
    sandbox *box = owner;
    block *old = data ? (block *)data - 1 : NULL;
    block links = old ? *old : (block){&box->blocks, box->blocks.next};
    if (old) box->memory -= sizeof(block) + old_size;
    if (size == 0) {
        links.previous->next = links.next;
        links.next->previous = links.previous;
        free(old);
        return NULL;
    }
    if (size > MAX_MEMORY || box->memory + size > MAX_MEMORY) stop(box, TOO_MUCH_MEMORY);
    block *moved = realloc(old, sizeof(block) + size);
    if (!moved) stop(box, "out of memory");
    box->memory += sizeof(block) + size;
    *moved = links;
    links.previous->next = links.next->previous = moved;
    return moved + 1;
}

static void free_blocks(sandbox *box) {
    for (block *each = box->blocks.next, *next; each != &box->blocks; each = next) {
        next = each->next;
        free(each);
    }
    box->blocks = (block){&box->blocks, &box->blocks};
}

/* One instruction can copy megabytes, so time is limited too: processor time, lest a busy machine
 * change a verdict. The wall clock is far cheaper to read, and never behind. */
static void charge(sandbox *box, uint64_t instructions) {
    if (instructions > MAX_INSTRUCTIONS - box->instructions) stop(box, TOO_MANY_INSTRUCTIONS);
    box->instructions += instructions;
    if (box->instructions < box->next_clock_reading) return;
    box->next_clock_reading = box->instructions + INSTRUCTIONS_PER_CLOCK_READING;
    if (ks_monotonic_time() > box->wall_deadline && ks_processor_time() > box->processor_deadline) {
        stop(box, TOO_SLOW);
    }
}

void ks_sandbox_charge(lua_State *S, uint64_t instructions) { charge(sandbox_of(S), instructions); }

/* The line is noted as it goes by, because the allocator cannot ask a state that is mid-change. */
static void supervise(lua_State *S, lua_Debug *event) {
    sandbox *box = sandbox_of(S);
    if (event->event == LUA_HOOKLINE) {
        if (event->currentline > 0) box->line = event->currentline;
        return;
    }
    /* LuaJIT puts no bound on recursion through C functions. */
    if (box->stack_base - (uintptr_t)__builtin_frame_address(0) > MAX_C_STACK) stop(box, TOO_DEEP);
    charge(box, 1);
}

static int run_protected(lua_State *S) {
    sandbox *box = sandbox_of(S);
    ks_sandbox_open_libraries(S);
    box->stage = COPYING;
    ks_sandbox_copy_object(S, box->host);
    lua_setglobal(S, "obj");
    box->stage = RUNNING;
    lua_pushnil(S); /* the answer of a script that returns nothing */
    ks_sandbox_load(S, box->source);
    /* Every coroutine counts from zero, so a longer interval would let short ones run for free. */
    lua_sethook(S, supervise, LUA_MASKCOUNT | LUA_MASKLINE | LUA_MASKCALL, 1);
    lua_call(S, 0, LUA_MULTRET);
    lua_sethook(S, NULL, 0, 0);
    box->answer = ks_sandbox_read_answer(S, box->keeps_misfits);
    return 1;
}

/* Leaves an answer or a problem, which may point into the state's memory. */
static void run(sandbox *box) {
    box->wall_deadline = ks_monotonic_time() + MAX_SECONDS;
    box->processor_deadline = ks_processor_time() + MAX_SECONDS;
    box->stack_base = (uintptr_t)__builtin_frame_address(0);
    if (setjmp(box->way_out)) return;
    lua_State *S = lua_newstate(allocate, box);
    if (!S) stop(box, "this Lua cannot limit a script's memory; LuaJIT must be built with GC64");
    lua_pushcfunction(S, run_protected);
    if (lua_pcall(S, 0, 1, 0) == 0) return;
    ks_sandbox_spell_number(S, lua_gettop(S));
    if (!lua_isstring(S, -1)) lua_pushfstring(S, "raised a %s value", luaL_typename(S, -1));
    box->problem = ks_to_text(S, -1);
}

/* Pushes "NAME:LINE: PROBLEM". */
static void push_problem(lua_State *L, const sandbox *box, ks_text name) {
    ks_text problem = box->problem;
    ks_push_text(L, name);
    if (ks_starts_with(problem, ks_text_of(KS_CHUNK_NAME ":"))) {
        lua_pushliteral(L, "");
        problem =
            ks_text_between(problem.data + strlen(KS_CHUNK_NAME), problem.data + problem.size);
    } else {
        lua_pushfstring(L, box->line ? ":%d: " : ": ", box->line);
    }
    ks_push_text(L, problem);
    lua_concat(L, 3);
}

static int push_outcome(lua_State *L, const sandbox *box, ks_text name) {
    if (box->problem.data && box->stage == COPYING) {
        lua_pushfstring(L, "cannot give the object to a script: %s", box->problem.data);
        return ks_input_failure(L, ks_to_text(L, -1));
    }
    ks_health health = box->answer;
    if (box->problem.data) {
        push_problem(L, box, name);
        health = (ks_health){ks_text_of("Unknown"), ks_to_text(L, -1)};
    }
    lua_createtable(L, 0, 2);
    ks_set_text_even_if_empty(L, "status", health.status);
    ks_set_text_even_if_empty(L, "message", health.message);
    return 1;
}

/* core.run_script(source, name, object, keeps_misfits?) -> health | nil, message, failure */
static int run_script(lua_State *L) {
    enum { SOURCE = 1, NAME, OBJECT, KEEPS_MISFITS, SANDBOX };
    ks_text source = ks_check_text(L, SOURCE), name = ks_check_text(L, NAME);
    luaL_checktype(L, OBJECT, LUA_TTABLE);
    lua_settop(L, KEEPS_MISFITS);
    sandbox *box = ks_new_userdata(L, SANDBOX_TYPE, sizeof *box);
    box->blocks = (block){&box->blocks, &box->blocks};
    box->host = L;
    box->source = source;
    box->keeps_misfits = lua_toboolean(L, KEEPS_MISFITS);
    lua_pushvalue(L, OBJECT);
    run(box);
    lua_settop(L, SANDBOX);
    int results = push_outcome(L, box, name);
    free_blocks(box);
    return results;
}

static int close_sandbox(lua_State *L) {
    free_blocks(luaL_checkudata(L, 1, SANDBOX_TYPE));
    return 0;
}

void ks_open_sandbox(lua_State *L) {
    ks_register_type(L, SANDBOX_TYPE, (const luaL_Reg[]){{0}}, close_sandbox);
    ks_add_functions(L, (const luaL_Reg[]){{"run_script", run_script}, {0}});
}
