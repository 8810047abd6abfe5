/* Scratch memory that is released all at once, by whoever supplied it. */
#ifndef KS_BASE_ARENA_H
#define KS_BASE_ARENA_H

#include "base/text.h"

/* Its owner leaves by longjmp when it has no block to give, or is asked to raise. So its users must
 * hold nothing to free. */
typedef struct {
    char *block;
    size_t used, size;
    void *(*source)(void *owner, size_t size);
    void (*raise)(void *owner, ks_text problem); /* with no text, for lack of memory */
    void *owner;
} ks_arena;

/* Raises a problem with the input, if there is one. */
static inline void ks_raise_any(ks_arena *arena, ks_text problem) {
    if (problem.size) arena->raise(arena->owner, problem);
}

/* Returns what an allocator has given, or raises if that is NULL. */
void *ks_allocated(ks_arena *arena, void *memory) __attribute__((returns_nonnull));

static inline size_t ks_aligned(size_t size) { return (size + 7) & ~(size_t)7; }

/* Moves on to a new block with room for `size` bytes. */
void ks_arena_grow(ks_arena *arena, size_t size);

/* Uninitialised memory, aligned for pointers and 64-bit integers. */
static inline void *ks_allocate(ks_arena *arena, size_t size) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return arena->source(arena->owner, size); /* a block each, so that ASan guards both ends */
#endif
    size = ks_aligned(size);
    if (size > arena->size - arena->used) ks_arena_grow(arena, size);
    void *memory = arena->block + arena->used;
    arena->used += size;
    return memory;
}

/* Forgets every allocation and reuses the newest block, which is the largest. */
static inline void ks_arena_reset(ks_arena *arena) { arena->used = 0; }

/* Forgets what was allocated since `mark` was copied from the arena. */
static inline void ks_arena_rewind(ks_arena *arena, ks_arena mark) {
    arena->used = arena->block == mark.block ? mark.used : 0;
}

#define KS_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is the name that it declares. */
#define KS_EACH(type, item, list)                                                                  \
    for (const type *item = (list).items; item && item < (list).items + (list).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The layout of every KS_LIST. Copy to and from it with memcpy. */
typedef KS_LIST(char) ks_any_list;

enum { KS_FIRST_CAPACITY = 8 };

/* Gives a full list's items a new place, with room for more. */
char *ks_list_grow(ks_arena *arena, ks_any_list list, size_t item_size);

/* Adds a zeroed item to a KS_LIST and returns it. Earlier items may move. */
static inline void *ks_list_add(ks_arena *arena, void *list, size_t item_size) {
    ks_any_list any;
    memcpy(&any, list, sizeof any);
    /* Capacities are powers of two, so the count alone says when a list is full. */
    if (any.count == 0 || (any.count >= KS_FIRST_CAPACITY && (any.count & (any.count - 1)) == 0))
        any.items = ks_list_grow(arena, any, item_size);
    char *item = any.items + any.count++ * item_size;
    memcpy(list, &any, sizeof any);
    return memset(item, 0, item_size);
}

#define KS_ADD(arena, list) ks_list_add(arena, &(list), sizeof *(list).items)

#endif
