#include "base/suggest.h"

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static bool is_alike(char a, char b) { return ks_to_lower(a) == ks_to_lower(b); }

size_t ks_edit_distance(ks_arena *arena, ks_text a, ks_text b) {
    ks_arena mark = *arena;
    size_t width = b.size + 1, *rows = ks_allocate(arena, 3 * width * sizeof *rows);
    for (size_t j = 0; j < width; j++) rows[j] = j;
    for (size_t i = 1; i <= a.size; i++) {
        size_t *row = rows + i % 3 * width;
        const size_t *above = rows + (i + 2) % 3 * width, *two_above = rows + (i + 1) % 3 * width;
        row[0] = i;
        for (size_t j = 1; j < width; j++) {
            size_t replacing = above[j - 1] + !is_alike(a.data[i - 1], b.data[j - 1]);
            row[j] = least(replacing, least(above[j], row[j - 1]) + 1);
            bool is_swap = i > 1 && j > 1 && is_alike(a.data[i - 1], b.data[j - 2]) &&
                           is_alike(a.data[i - 2], b.data[j - 1]);
            if (is_swap) row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    size_t edits = rows[a.size % 3 * width + b.size];
    ks_arena_rewind(arena, mark);
    return edits;
}

ks_text ks_suggest_within(ks_arena *arena, ks_text word, ks_texts candidates, size_t most_edits) {
    const ks_text *best = NULL;
    size_t fewest = most_edits + 1;
    KS_EACH(ks_text, candidate, candidates) {
        if (candidate->size >= word.size + fewest || word.size >= candidate->size + fewest)
            continue;
        size_t edits = ks_edit_distance(arena, word, *candidate);
        if (edits >= fewest) continue;
        best = candidate;
        fewest = edits;
    }
    return best ? ks_format(arena, "; did you mean %t?", *best) : ks_text_of("");
}
