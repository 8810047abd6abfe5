#include "base/arena.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

void *ks_allocated(ks_arena *arena, void *memory) {
    if (memory) return memory;
    arena->raise(arena->owner, (ks_text){0});
    abort();
}

void ks_arena_grow(ks_arena *arena, size_t size) {
    size_t block_size = size > arena->size * 2 ? size : arena->size * 2;
    arena->block = arena->source(arena->owner, block_size);
    arena->size = block_size;
    arena->used = 0;
}

/* Capacities are powers of two, so the count alone says when a list is full. */
static bool is_full(size_t count) {
    return count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
}

void *ks_list_add(ks_arena *arena, void *list, size_t item_size) {
    ks_any_list any;
    memcpy(&any, list, sizeof any);
    if (is_full(any.count)) {
        char *items = ks_allocate(arena, (any.count ? any.count * 2 : FIRST_CAPACITY) * item_size);
        if (any.count) memcpy(items, any.items, any.count * item_size);
        any.items = items;
    }
    char *item = any.items + any.count++ * item_size;
    memcpy(list, &any, sizeof any);
    return memset(item, 0, item_size);
}
