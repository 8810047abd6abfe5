/* Scratch memory that is released all at once, by whoever supplied it. */
#ifndef KS_BASE_ARENA_H
#define KS_BASE_ARENA_H

#include <stddef.h>

/* Never returns NULL: it leaves by longjmp instead, so arena users must hold nothing to free. */
typedef void *ks_block_source(void *owner, size_t size);

typedef struct {
    char *block;
    size_t used, size;
    ks_block_source *source;
    void *owner;
} ks_arena;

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

/* Adds a zeroed item to a KS_LIST and returns it. Earlier items may move. */
void *ks_list_add(ks_arena *arena, void *list, size_t item_size);

#define KS_ADD(arena, list) ks_list_add(arena, &(list), sizeof *(list).items)

/* The layout of every KS_LIST. Copy to and from it with memcpy. */
typedef KS_LIST(char) ks_any_list;

#endif
