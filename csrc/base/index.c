#include "base/index.h"

#include <stdlib.h>

enum { FEWEST_BUCKETS = 16 };

static ks_link **bucket_of(const ks_index *index, size_t hash) {
    return &index->buckets[hash & (index->capacity - 1)];
}

static void file(ks_index *index, ks_link *link) {
    ks_link **bucket = bucket_of(index, link->hash);
    link->next = *bucket;
    *bucket = link;
}

static bool grow(ks_index *index) {
    ks_index old = *index;
    size_t capacity = old.capacity ? 4 * old.capacity : FEWEST_BUCKETS;
    ks_link **buckets = calloc(capacity, sizeof(ks_link *));
    if (!buckets) return false;
    *index = (ks_index){buckets, capacity, old.count};
    for (size_t i = 0; i < old.capacity; i++) {
        for (ks_link *link = old.buckets[i], *next; link; link = next) {
            next = link->next;
            file(index, link);
        }
    }
    free(old.buckets);
    return true;
}

bool ks_index_add(ks_index *index, void *item, size_t hash) {
    if (index->count == index->capacity && !grow(index)) return false;
    ((ks_link *)item)->hash = hash;
    file(index, item);
    index->count++;
    return true;
}

void ks_index_remove(ks_index *index, void *item) {
    ks_link *link = item, **place = bucket_of(index, link->hash);
    while (*place != link) place = &(*place)->next;
    *place = link->next;
    index->count--;
}

static ks_link *with_hash(ks_link *link, size_t hash) {
    while (link && link->hash != hash) link = link->next;
    return link;
}

void *ks_index_find(const ks_index *index, size_t hash) {
    return index->count ? with_hash(*bucket_of(index, hash), hash) : NULL;
}

void *ks_index_next(const void *item) {
    const ks_link *link = item;
    return with_hash(link->next, link->hash);
}

void ks_index_free(ks_index *index, void (*free_item)(void *item)) {
    for (size_t i = 0; i < index->capacity; i++) {
        for (ks_link *link = index->buckets[i], *next; link; link = next) {
            next = link->next;
            free_item(link);
        }
    }
    free(index->buckets);
    *index = (ks_index){0};
}
