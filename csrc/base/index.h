/* A hash table that owns its items, and keeps them in the order in which they were added. Callers
 * compare the keys, since several items may have one hash. A zeroed index is empty. */
#ifndef KS_BASE_INDEX_H
#define KS_BASE_INDEX_H

#include "base/text.h"

#include <stdint.h>

/* The first member of every item. Its row stays the same unless another item is deleted. */
typedef struct {
    uint32_t row;
} ks_link;

/* The rows have the hashes and the chains, so a search touches no other item's memory. */
typedef struct {
    ks_link *item; /* NULL once it is deleted */
    uint32_t hash, next;
} ks_index_row;

typedef struct {
    ks_index_row *rows;
    uint32_t *buckets; /* like `next`, a row plus one, or 0 for none */
    uint32_t count, used, capacity;
} ks_index;

/* Half a word at a time, so that every input bit carries into bits that the input cannot set. */
static inline uint64_t ks_mix(uint64_t hash, uint32_t bits) {
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* Seeding it with an address keeps a cluster's names from being chosen to collide. */
uint64_t ks_hash(ks_text key, uint64_t seed);

/* Makes room for more items at once. False when memory runs out. */
bool ks_index_reserve(ks_index *index, size_t more);

/* A new zeroed item, or NULL when memory runs out. */
void *ks_index_add(ks_index *index, uint64_t hash, size_t size);
void ks_index_rehash(ks_index *index, void *item, uint64_t hash);
void ks_index_delete(ks_index *index, void *item);

/* The first item with a hash, and the next with the same; or NULL. */
void *ks_index_find(const ks_index *index, uint64_t hash);
void *ks_index_find_next(const ks_index *index, const void *item);

/* The first item in or after a row, or NULL. */
void *ks_index_from(const ks_index *index, size_t row);

/* The item that a pass reaches in a few steps, or NULL. It asks for the memory of a later one. */
static inline const void *ks_index_ahead(const ks_index *index, size_t row) {
    enum { STEPS = 4 };
    if (row + 2 * (size_t)STEPS >= index->used) return NULL;
    __builtin_prefetch(index->rows[row + 2 * (size_t)STEPS].item);
    return index->rows[row + STEPS].item;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is the name that it declares. */
#define KS_EACH_IN_INDEX(type, item, index)                                                        \
    for (type *item = ks_index_from(index, 0); item;                                               \
         item = ks_index_from(index, item->link.row + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* `clear`, if given, frees what an item holds. */
void ks_index_free(ks_index *index, void (*clear)(void *item));

#endif
