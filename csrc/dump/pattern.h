/* Constant patterns for the start of a text. They have characters, [sets], [^sets] with ranges,
 * any of those before * + or ?, and a last $. Unlike regex.h, they need no memory, take NULs in the
 * text, and ignore the host's locale. */
#ifndef KS_DUMP_PATTERN_H
#define KS_DUMP_PATTERN_H

#include "base/text.h"

#define KS_SPACE "[\t-\r ]"
#define KS_VISIBLE "[^\t-\r ]"
#define KS_DIGIT "[0-9]"
#define KS_ALPHANUMERIC "[0-9A-Za-z]"
#define KS_NUL "[^\1-\377]"

/* What follows the longest match. Its `data` is NULL when there is none. */
ks_text ks_after_match(ks_text text, const char *pattern);

static inline bool ks_matches(ks_text text, const char *pattern) {
    return ks_after_match(text, pattern).data != NULL;
}

#endif
