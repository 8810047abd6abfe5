/* A hash table of items that start with a ks_link. Callers compare the keys, since several items
 * may have one hash. A zeroed index is empty. */
#ifndef KS_BASE_INDEX_H
#define KS_BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ks_link {
    struct ks_link *next;
    size_t hash;
} ks_link;

typedef struct {
    ks_link **buckets;
    size_t capacity, count;
} ks_index;

/* False when memory runs out. */
bool ks_index_add(ks_index *index, void *item, size_t hash);
void ks_index_remove(ks_index *index, void *item);

/* The first item with a hash, and the next with the same; or NULL. */
void *ks_index_find(const ks_index *index, size_t hash);
void *ks_index_next(const void *item);

void ks_index_free(ks_index *index, void (*free_item)(void *item));

#endif
