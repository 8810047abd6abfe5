/* A number for each of some texts, in an arena. A zeroed dictionary is empty. */
#ifndef KS_BASE_DICTIONARY_H
#define KS_BASE_DICTIONARY_H

#include "base/format.h"

#include <stdint.h>

typedef struct {
    ks_text key;
    size_t value;
} ks_term;

typedef struct {
    KS_LIST(ks_term) terms; /* in the order in which they were added */
    uint32_t *slots;        /* a position from 1, or 0 for none */
    size_t slot_count;
} ks_dictionary;

/* NULL if there is none. */
ks_term *ks_look_up(const ks_dictionary *dictionary, ks_text key);

/* A new term has a copy of the key and the value 0. Earlier terms may move. */
ks_term *ks_term_for(ks_arena *arena, ks_dictionary *dictionary, ks_text key);

/* In alphabetical order. */
ks_texts ks_sorted_keys(ks_arena *arena, const ks_dictionary *dictionary);

#endif
