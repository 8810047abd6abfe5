#include "bind/sandbox/limits.h"

#include "io/clock.h"

#include <stdlib.h>

enum {
    MAX_MEMORY = 64 << 20,
    MAX_INSTRUCTIONS = 10000000,
    MAX_SECONDS = 2,
    MAX_C_STACK = 256 << 10,
    INSTRUCTIONS_PER_CLOCK_READING = 32,
    CHUNK_SIZE = 32 << 10,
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

/* Its blocks are in no ring. Their saved copy follows them. */
typedef struct ks_chunk {
    struct ks_chunk *next;
    size_t used, capacity; /* in units of ks_block */
    _Alignas(sizeof(ks_block)) ks_block blocks[];
} ks_chunk;

static ks_block *add_to_image(ks_limits *limits, size_t size) {
    size_t units = 1 + (size + sizeof(ks_block) - 1) / sizeof(ks_block);
    ks_chunk *chunk = limits->image->chunks;
    if (!chunk || chunk->capacity - chunk->used < units) {
        size_t capacity = units + CHUNK_SIZE / sizeof(ks_block);
        chunk = malloc(sizeof *chunk + 2 * capacity * sizeof(ks_block));
        if (!chunk) ks_stop(limits, "out of memory");
        *chunk = (ks_chunk){limits->image->chunks, 0, capacity};
        limits->image->chunks = chunk;
    }
    ks_block *block = &chunk->blocks[chunk->used];
    chunk->used += units;
    *block = (ks_block){0};
    return block;
}

/* `old` is in the ring, or NULL. */
static ks_block *resize_in_ring(ks_limits *limits, ks_block *old, size_t size) {
    ks_block links = old ? *old : (ks_block){&limits->blocks, limits->blocks.next};
    ks_block *moved = realloc(old, sizeof(ks_block) + size);
    if (!moved) ks_stop(limits, "out of memory");
    *moved = links;
    return links.previous->next = links.next->previous = moved;
}

static void *allocate(void *owner, void *data, size_t old_size, size_t size) {
    ks_limits *limits = owner;
    ks_block *old = data ? (ks_block *)data - 1 : NULL;
    bool is_in_ring = old && old->next;
    if (old) limits->memory -= sizeof(ks_block) + old_size;
    if (size == 0) {
        if (!is_in_ring) return NULL;
        old->previous->next = old->next;
        old->next->previous = old->previous;
        free(old);
        return NULL;
    }
    if (size > MAX_MEMORY || limits->memory + size > MAX_MEMORY) ks_stop(limits, TOO_MUCH_MEMORY);
    ks_block *block = limits->image ? add_to_image(limits, size)
                                    : resize_in_ring(limits, is_in_ring ? old : NULL, size);
    if (old && !is_in_ring) memcpy(block + 1, data, old_size < size ? old_size : size);
    limits->memory += sizeof(ks_block) + size;
    return block + 1;
}

void ks_save_image(lua_State *S) {
    ks_limits *limits = ks_limits_of(S);
    for (ks_chunk *chunk = limits->image->chunks; chunk; chunk = chunk->next)
        memcpy(chunk->blocks + chunk->capacity, chunk->blocks, chunk->used * sizeof(ks_block));
    limits->image->S = S;
    limits->image->memory = limits->memory;
    limits->image = NULL;
}

lua_State *ks_restore_image(const ks_image *image, ks_limits *limits) {
    for (ks_chunk *chunk = image->chunks; chunk; chunk = chunk->next)
        memcpy(chunk->blocks, chunk->blocks + chunk->capacity, chunk->used * sizeof(ks_block));
    lua_setallocf(image->S, allocate, limits);
    limits->memory = image->memory;
    ks_renew_limits(limits);
    return image->S;
}

void ks_free_image(ks_image *image) {
    for (ks_chunk *chunk = image->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *image = (ks_image){0};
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
