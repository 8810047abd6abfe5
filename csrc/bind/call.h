/* The scratch memory and decoder of one call from Lua. It lives on the C stack and borrows any
 * more from Lua's collector, so that a raised error leaks nothing. */
#ifndef KS_BIND_CALL_H
#define KS_BIND_CALL_H

#include "base/buffer.h"
#include "bind/lua_api.h"
#include "decode/input.h"
#include "rules/context.h"

typedef enum {
    KS_READ_EVERYTHING,
    KS_READ_SUMMARY,
    KS_READ_SUMMARY_AND_LABELS,
    KS_READING_COUNT
} ks_reading;

typedef struct {
    lua_State *L;
    int blocks_slot, block_count;
    ks_arena arena;
    ks_input input;
    ks_context context;
    uint64_t first_block[1024];
} ks_call;

/* Fixes the stack at `arguments` values, and takes the slot above them. */
void ks_begin_call(ks_call *call, lua_State *L, int arguments, ks_reading reading);

/* The same for a call that decodes nothing, and so has no `input`. */
void ks_begin_scratch(ks_call *call, lua_State *L, int arguments);

/* For a series of calls that need about the same, whose blocks would keep the collector busy. The
 * first has the arena go on in the buffer, if that has room. The second, last in a call, makes it
 * as large as that call needed. */
void ks_use_scratch(ks_call *call, const ks_buffer *scratch);
void ks_keep_scratch(ks_call *call, ks_buffer *scratch);

/* Pushes a zeroed userdata that keeps all that the call's arena allocates from here on. */
void *ks_new_compiled(ks_call *call, const char *type, size_t size);

/* An input of its own, to decode something again with other fields. It shares the arena. */
ks_input ks_new_input(ks_call *call, ks_reading reading);

/* Takes `now` from an argument: Unix seconds, a dump's {now, seen_until}, or nil for the clock. */
void ks_set_now(ks_call *call, int index);

/* What the decoder found malformed, if anything. `start` is the input's byte at `offset`. */
ks_text ks_describe_malformed(ks_call *call, const char *format, const char *start,
                              uint64_t offset);

#endif
