#include "base/index.h"

#include <stdlib.h>

enum { FEWEST_ROWS = 16, MOST_ITEMS = 1 << 30 };

uint64_t ks_hash(ks_text key, uint64_t seed) {
    uint64_t hash = ks_mix(seed, (uint32_t)key.size);
    uint32_t bits;
    for (; key.size >= sizeof bits; key.data += sizeof bits, key.size -= sizeof bits) {
        memcpy(&bits, key.data, sizeof bits);
        hash = ks_mix(hash, bits);
    }
    for (bits = 0; key.size; key.size--) bits = bits << 8 | (uint8_t)*key.data++;
    return ks_mix(hash, bits);
}

static uint32_t *bucket_of(const ks_index *index, uint32_t hash) {
    return &index->buckets[hash & (index->capacity - 1)];
}

static void chain(ks_index *index, uint32_t row, ks_link *item, uint32_t hash) {
    uint32_t *bucket = bucket_of(index, hash);
    index->rows[row] = (ks_index_row){item, hash, *bucket};
    *bucket = row + 1;
}

static void unchain(ks_index *index, const ks_link *item) {
    const ks_index_row *row = &index->rows[item->row];
    uint32_t *place = bucket_of(index, row->hash);
    while (*place != item->row + 1) place = &index->rows[*place - 1].next;
    *place = row->next;
}

/* Drops the rows of deleted items, and leaves room for as many again as there are. */
static bool rebuild(ks_index *index) {
    ks_index old = *index;
    uint32_t capacity = FEWEST_ROWS;
    if (old.count > MOST_ITEMS) return false;
    while (capacity < 2 * old.count) capacity *= 2;
    ks_index_row *rows = calloc(capacity, sizeof *rows + sizeof *index->buckets);
    if (!rows) return false;
    *index = (ks_index){rows, (uint32_t *)(rows + capacity), old.count, 0, capacity};
    for (uint32_t row = 0; row < old.used; row++) {
        ks_link *item = old.rows[row].item;
        if (!item) continue;
        if (row != index->used) item->row = index->used;
        chain(index, index->used++, item, old.rows[row].hash);
    }
    free(old.rows);
    return true;
}

void *ks_index_add(ks_index *index, uint64_t hash, size_t size) {
    ks_link *item = index->used < index->capacity || rebuild(index) ? calloc(1, size) : NULL;
    if (!item) return NULL;
    item->row = index->used++;
    index->count++;
    chain(index, item->row, item, (uint32_t)hash);
    return item;
}

void ks_index_rehash(ks_index *index, void *item, uint64_t hash) {
    unchain(index, item);
    chain(index, ((ks_link *)item)->row, item, (uint32_t)hash);
}

void ks_index_delete(ks_index *index, void *item) {
    unchain(index, item);
    index->rows[((ks_link *)item)->row].item = NULL;
    index->count--;
    free(item);
}

static void *with_hash(const ks_index *index, uint32_t place, uint32_t hash) {
    while (place && index->rows[place - 1].hash != hash) place = index->rows[place - 1].next;
    return place ? index->rows[place - 1].item : NULL;
}

void *ks_index_find(const ks_index *index, uint64_t hash) {
    if (index->count == 0) return NULL;
    return with_hash(index, *bucket_of(index, (uint32_t)hash), (uint32_t)hash);
}

void *ks_index_find_next(const ks_index *index, const void *item) {
    const ks_index_row *row = &index->rows[((const ks_link *)item)->row];
    return with_hash(index, row->next, row->hash);
}

void *ks_index_from(const ks_index *index, size_t row) {
    while (row < index->used && !index->rows[row].item) row++;
    return row < index->used ? index->rows[row].item : NULL;
}

void ks_index_free(ks_index *index, void (*clear)(void *item)) {
    for (uint32_t row = 0; row < index->used; row++) {
        if (clear && index->rows[row].item) clear(index->rows[row].item);
        free(index->rows[row].item);
    }
    free(index->rows);
    *index = (ks_index){0};
}
