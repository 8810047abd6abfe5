/* Builds messages in an arena. Unlike printf, it keeps the NULs that a cluster's text may hold. */
#ifndef KS_BASE_FORMAT_H
#define KS_BASE_FORMAT_H

#include "base/arena.h"
#include "base/text.h"

#include <stdlib.h>

/* %t takes a ks_text, %s a C string and %d an int64_t. */
ks_text ks_format(ks_arena *arena, const char *pattern, ...);

typedef KS_LIST(ks_text) ks_texts;

static inline void ks_texts_add(ks_arena *arena, ks_texts *texts, ks_text text) {
    *(ks_text *)KS_ADD(arena, *texts) = text;
}

static inline bool ks_texts_include(ks_texts texts, ks_text text) {
    KS_EACH(ks_text, one, texts) {
        if (ks_same(*one, text)) return true;
    }
    return false;
}

static inline void ks_texts_add_once(ks_arena *arena, ks_texts *texts, ks_text text) {
    if (!ks_texts_include(*texts, text)) ks_texts_add(arena, texts, text);
}

/* Most lists are short, and inlined insertion sorts those several times as fast as qsort. */
static inline __attribute__((always_inline)) void
ks_sort_items(void *items, size_t count, size_t size, int (*order)(const void *, const void *)) {
    enum { MOST_INSERTED = 12, LARGEST_ITEM = 64 };
    if (count > MOST_INSERTED || (count > 1 && size > LARGEST_ITEM)) {
        qsort(items, count, size, order);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        char held[LARGEST_ITEM];
        for (char *at = (char *)items + i * size; at > (char *)items && order(at - size, at) > 0;
             at -= size) {
            memcpy(held, at, size);
            memcpy(at, at - size, size);
            memcpy(at - size, held, size);
        }
    }
}

/* Sorts a KS_LIST, and compares two numbers for that. */
#define KS_SORT(list, order) ks_sort_items((list).items, (list).count, sizeof *(list).items, order)
#define KS_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline void ks_texts_sort(ks_texts texts) { KS_SORT(texts, ks_text_order); }

/* For texts that have been sorted. */
static inline bool ks_texts_have(ks_texts texts, ks_text text) {
    return texts.count && bsearch(&text, texts.items, texts.count, sizeof text, ks_text_order);
}

/* For each text, whether an earlier one is the same. */
bool *ks_find_repeats(ks_arena *arena, ks_texts texts);

ks_text ks_join(ks_arena *arena, ks_texts parts, const char *separator);

/* For a key: other parts give another text, even if one is only absent in place of empty. */
ks_text ks_join_unambiguously(ks_arena *arena, ks_texts parts);

ks_text ks_copy_text(ks_arena *arena, ks_text text);
ks_text ks_lower_case(ks_arena *arena, ks_text text);

/* Adds some words with spaces between. A NULL list has none. */
ks_texts ks_with_words(ks_arena *arena, ks_texts texts, const char *words);

/* A copy that ends in a NUL. */
const char *ks_c_string(ks_arena *arena, ks_text text);

#endif
