#include "base/arena.h"

#include <stdlib.h>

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

char *ks_list_grow(ks_arena *arena, ks_any_list list, size_t item_size) {
    char *items = ks_allocate(arena, (list.count ? list.count * 2 : KS_FIRST_CAPACITY) * item_size);
    return list.count ? memcpy(items, list.items, list.count * item_size) : items;
}
