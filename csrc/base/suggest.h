/* Finds the word that a mistyped one was meant to be. Case does not matter. */
#ifndef KS_BASE_SUGGEST_H
#define KS_BASE_SUGGEST_H

#include "base/format.h"

/* Edits that turn one word into the other; swapping two neighbours counts as one. */
size_t ks_edit_distance(ks_arena *arena, ks_text a, ks_text b);

/* "; did you mean X?" for the first of the nearest, or nothing if that takes too many edits. */
ks_text ks_suggest_within(ks_arena *arena, ks_text word, ks_texts candidates, size_t most_edits);

static inline ks_text ks_suggest(ks_arena *arena, ks_text word, ks_texts candidates) {
    return ks_suggest_within(arena, word, candidates, word.size > 4 ? 2 : 1);
}

#endif
