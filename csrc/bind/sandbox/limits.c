#include "bind/sandbox/limits.h"

#include "io/clock.h"

#include <stdlib.h>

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

ks_limits *ks_limits_of(lua_State *S) {
    void *limits;
    lua_getallocf(S, &limits);
    return limits;
}

_Noreturn void ks_stop(ks_limits *limits, const char *why) {
    limits->problem = ks_text_of(why);
    longjmp(limits->on_stop, 1);
}

static void *allocate(void *owner, void *data, size_t old_size, size_t size) {
    ks_limits *limits = owner;
    ks_block *old = data ? (ks_block *)data - 1 : NULL;
    ks_block links = old ? *old : (ks_block){&limits->blocks, limits->blocks.next};
    if (old) limits->memory -= sizeof(ks_block) + old_size;
    if (size == 0) {
        links.previous->next = links.next;
        links.next->previous = links.previous;
        free(old);
        return NULL;
    }
    if (size > MAX_MEMORY || limits->memory + size > MAX_MEMORY) ks_stop(limits, TOO_MUCH_MEMORY);
    ks_block *moved = realloc(old, sizeof(ks_block) + size);
    if (!moved) ks_stop(limits, "out of memory");
    limits->memory += sizeof(ks_block) + size;
    *moved = links;
    links.previous->next = links.next->previous = moved;
    return moved + 1;
}

void ks_free_blocks(ks_limits *limits) {
    for (ks_block *each = limits->blocks.next, *next; each != &limits->blocks; each = next) {
        next = each->next;
        free(each);
    }
    limits->blocks = (ks_block){&limits->blocks, &limits->blocks};
}

/* One instruction can copy megabytes, so time is limited too: processor time, lest a busy machine
 * change a verdict. The wall clock is far cheaper to read, and never behind. */
static void charge(ks_limits *limits, uint64_t instructions) {
    if (instructions > MAX_INSTRUCTIONS - limits->instructions)
        ks_stop(limits, TOO_MANY_INSTRUCTIONS);
    limits->instructions += instructions;
    if (limits->instructions < limits->next_clock_reading) return;
    limits->next_clock_reading = limits->instructions + INSTRUCTIONS_PER_CLOCK_READING;
    if (ks_monotonic_time() > limits->wall_deadline &&
        ks_processor_time() > limits->processor_deadline) {
        ks_stop(limits, TOO_SLOW);
    }
}

void ks_sandbox_charge(lua_State *S, uint64_t instructions) {
    charge(ks_limits_of(S), instructions);
}

/* The line is noted as it goes by, because the allocator cannot ask a state that is mid-change. */
static void check_limits(lua_State *S, lua_Debug *event) {
    ks_limits *limits = ks_limits_of(S);
    if (event->event == LUA_HOOKLINE) {
        if (event->currentline > 0) limits->line = event->currentline;
        return;
    }
    /* LuaJIT puts no bound on recursion through C functions. */
    if (limits->stack_base - (uintptr_t)__builtin_frame_address(0) > MAX_C_STACK)
        ks_stop(limits, TOO_DEEP);
    charge(limits, 1);
}

void ks_start_counting(lua_State *S) {
    /* Every coroutine counts from zero, so a longer interval would let short ones run for free. */
    lua_sethook(S, check_limits, LUA_MASKCOUNT | LUA_MASKLINE | LUA_MASKCALL, 1);
}

void ks_renew_limits(ks_limits *limits) {
    limits->instructions = limits->next_clock_reading = 0;
    limits->wall_deadline = ks_monotonic_time() + MAX_SECONDS;
    limits->processor_deadline = ks_processor_time() + MAX_SECONDS;
}

lua_State *ks_new_limited_state(ks_limits *limits) {
    ks_renew_limits(limits);
    lua_State *S = lua_newstate(allocate, limits);
    if (!S)
        ks_stop(limits, "this Lua cannot limit a script's memory; LuaJIT must be built with GC64");
    return S;
}
