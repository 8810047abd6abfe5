#include "base/dictionary.h"

#include "base/index.h"

enum { FEWEST_SLOTS = 16 };

/* The slot that has the key, or the empty one that it would take. */
static uint32_t *slot_for(const ks_dictionary *dictionary, ks_text key) {
    for (uint64_t at = ks_hash(key, (uintptr_t)dictionary->slots);; at++) {
        uint32_t *slot = &dictionary->slots[at & (dictionary->slot_count - 1)];
        if (!*slot || ks_same(dictionary->terms.items[*slot - 1].key, key)) return slot;
    }
}

static void grow(ks_arena *arena, ks_dictionary *dictionary) {
    size_t count = dictionary->slot_count ? 2 * dictionary->slot_count : FEWEST_SLOTS;
    size_t size = count * sizeof *dictionary->slots;
    dictionary->slots = memset(ks_allocate(arena, size), 0, size);
    dictionary->slot_count = count;
    for (size_t i = 0; i < dictionary->terms.count; i++)
        *slot_for(dictionary, dictionary->terms.items[i].key) = (uint32_t)i + 1;
}

ks_term *ks_look_up(const ks_dictionary *dictionary, ks_text key) {
    uint32_t position = dictionary->slots ? *slot_for(dictionary, key) : 0;
    return position ? &dictionary->terms.items[position - 1] : NULL;
}

ks_term *ks_term_for(ks_arena *arena, ks_dictionary *dictionary, ks_text key) {
    if (2 * dictionary->terms.count >= dictionary->slot_count) grow(arena, dictionary);
    uint32_t *slot = slot_for(dictionary, key);
    if (!*slot) {
        ks_term term = {ks_copy_text(arena, key), 0};
        *(ks_term *)KS_ADD(arena, dictionary->terms) = term;
        *slot = (uint32_t)dictionary->terms.count;
    }
    return &dictionary->terms.items[*slot - 1];
}

static int key_order(const void *left, const void *right) {
    return ks_alphabetical_order(*(const ks_text *)left, *(const ks_text *)right);
}

ks_texts ks_sorted_keys(ks_arena *arena, const ks_dictionary *dictionary) {
    ks_texts keys = {0};
    KS_EACH(ks_term, term, dictionary->terms) ks_texts_add(arena, &keys, term->key);
    KS_SORT(keys, key_order);
    return keys;
}
