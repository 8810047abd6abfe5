/* The limits on a script's memory, instructions, time and C stack.
 *
 * A limit raises no Lua error: pcall could catch one, and xpcall's handler or a __close would run
 * with hooks off. It jumps straight out of the state, which is never entered again. The allocator
 * knows every block, so the state is freed without lua_close, and no finalizer runs either. */
#ifndef KS_BIND_SANDBOX_LIMITS_H
#define KS_BIND_SANDBOX_LIMITS_H

#include "bind/lua_api.h"

#include <setjmp.h>

/* It precedes each allocation, and two pointers keep the alignment that Lua needs. */
typedef struct ks_block {
    struct ks_block *previous, *next;
} ks_block;

/* A state as it once was. The blocks that it had then lie in a few chunks, and are never freed or
 * moved, so copying those chunks back undoes all that it has done since. */
typedef struct {
    struct ks_chunk *chunks;
    lua_State *S; /* NULL until it has been saved */
    size_t memory;
} ks_image;

typedef struct {
    ks_block blocks; /* the head of a ring */
    ks_image *image; /* that takes the new blocks instead, until it is saved */
    size_t memory;
    uint64_t instructions, next_clock_reading;
    double wall_deadline, processor_deadline;
    uintptr_t stack_base;
    jmp_buf on_stop;

    int line;        /* that the script has reached */
    ks_text problem; /* why it stopped */
} ks_limits;

/* The caller has set `blocks`, `stack_base` and `on_stop`. */
lua_State *ks_new_limited_state(ks_limits *limits);

/* For a state that was made while `image` was set, and is not running. */
void ks_save_image(lua_State *S);

/* Gives the state as it was saved, under these limits. The caller has set what a new one needs. */
lua_State *ks_restore_image(const ks_image *image, ks_limits *limits);

void ks_free_image(ks_image *image);

ks_limits *ks_limits_of(lua_State *S);

/* Gives the state its instructions and its time again. */
void ks_renew_limits(ks_limits *limits);

/* Leaves for `on_stop`. */
_Noreturn void ks_stop(ks_limits *limits, const char *why);

/* From here on, the state's instructions count. */
void ks_start_counting(lua_State *S);

/* Counts work done in C as instructions. Past a limit it does not return. */
void ks_sandbox_charge(lua_State *S, uint64_t instructions);

/* Frees the state. */
void ks_free_blocks(ks_limits *limits);

#endif
