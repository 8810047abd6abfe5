/* Builds messages in an arena. Unlike printf, it keeps the NULs that a cluster's text may hold. */
#ifndef KS_BASE_FORMAT_H
#define KS_BASE_FORMAT_H

#include "base/arena.h"
#include "base/text.h"

/* %t takes a ks_text, %s a C string and %d an int64_t. */
ks_text ks_format(ks_arena *arena, const char *pattern, ...);

typedef KS_LIST(ks_text) ks_texts;

static inline void ks_texts_add(ks_arena *arena, ks_texts *texts, ks_text text) {
    *(ks_text *)KS_ADD(arena, *texts) = text;
}

ks_text ks_join(ks_arena *arena, ks_texts parts, const char *separator);
ks_text ks_copy_text(ks_arena *arena, ks_text text);

#endif
