#include "base/index.h"

#include <stdlib.h>

enum { FEWEST_ROWS = 16, MOST_ITEMS = 1 << 30 };

static uint32_t half_word_at(const char *p) {
    uint32_t bits;
    memcpy(&bits, p, sizeof bits);
    return bits;
}

/* The processor works on the two chains side by side. The last bytes may be read twice. */
uint64_t ks_hash(ks_text key, uint64_t seed) {
    enum { HALF = sizeof(uint32_t), WORD = 2 * HALF };
    uint64_t even = ks_mix(seed, (uint32_t)key.size), odd = ~even;
    if (key.size < HALF) {
        uint32_t bits = 0;
        for (size_t i = 0; i < key.size; i++) bits = bits << 8 | (uint8_t)key.data[i];
        return ks_mix(even, bits);
    }
    const char *last = key.data + (key.size > WORD ? key.size - WORD : 0);
    for (const char *p = key.data; p < last; p += WORD) {
        even = ks_mix(even, half_word_at(p));
        odd = ks_mix(odd, half_word_at(p + HALF));
    }
    even = ks_mix(even, half_word_at(last));
    odd = ks_mix(odd, half_word_at(key.data + key.size - HALF));
    return ks_mix(ks_mix(even, (uint32_t)odd), (uint32_t)(odd >> 32));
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

/* Drops the rows of deleted items, and leaves room for `more`. */
static bool rebuild(ks_index *index, size_t more) {
    ks_index old = *index;
    uint32_t capacity = FEWEST_ROWS;
    if (old.count > MOST_ITEMS || more > MOST_ITEMS) return false;
    while (capacity < old.count + more) capacity *= 2;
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

bool ks_index_reserve(ks_index *index, size_t more) {
    return more <= index->capacity - index->used ||
           rebuild(index, more > index->count ? more : index->count);
}

void *ks_index_add(ks_index *index, uint64_t hash, size_t size) {
    ks_link *item = ks_index_reserve(index, 1) ? calloc(1, size) : NULL;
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
        (void)ks_index_ahead(index, row);
        if (clear && index->rows[row].item) clear(index->rows[row].item);
        free(index->rows[row].item);
    }
    free(index->rows);
    *index = (ks_index){0};
}
