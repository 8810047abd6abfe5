/* A decoded object borrows from its input. This gives it a single block of its own, but for the
 * texts and lists that it has in common with `base`: a copy of the same kind that outlives it. */
#ifndef KS_MODEL_COPY_H
#define KS_MODEL_COPY_H

#include "model/object.h"

/* Bytes that the copy needs. The offsets are in its block: theirs, and that of their pointer. */
typedef struct {
    ks_text bytes;
    size_t at, pointer_at;
} ks_copied_piece;

typedef struct {
    ks_arena *arena;
    const ks_object *object;
    KS_LIST(ks_copied_piece) pieces;
    size_t capacity;
    size_t size; /* of the block */
} ks_copy_plan;

/* It points the object at what it shares with `base`, which may be NULL. */
ks_copy_plan ks_plan_copy(ks_arena *arena, ks_object *object, const ks_object *base);

/* The block starts with the copy. */
ks_object *ks_copy(const ks_copy_plan *plan, void *block);

/* A pass over a large store waits for memory at each object, unless it asks some steps ahead. This
 * asks for what all passes read of a copy: its metadata, and the first that follows it. */
static inline void ks_prefetch_copy(const ks_object *copy) {
    enum { LINE = 64, FOLLOWING = 3 * LINE };
    for (size_t at = 0; at < offsetof(ks_object, status); at += LINE)
        __builtin_prefetch((const char *)copy + at);
    for (size_t at = 0; at < FOLLOWING; at += LINE)
        __builtin_prefetch((const char *)(copy + 1) + at);
}

#endif
