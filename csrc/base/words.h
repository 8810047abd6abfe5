/* Names and cluster text as messages and displays show them. */
#ifndef KS_BASE_WORDS_H
#define KS_BASE_WORDS_H

#include "base/arena.h"

/* The usual bound of an excerpt, in bytes. */
enum { KS_LONGEST_DETAIL = 300 };

/* One line of valid UTF-8, with control characters spelt out. It may be the text itself. */
ks_text ks_printable(ks_arena *arena, ks_text text);

/* About `most` bytes from its two ends: errors are wrapped, so their point is at the end. */
ks_text ks_without_middle(ks_arena *arena, ks_text text, size_t most);

/* Cluster text as one bounded line that is safe to print. */
ks_text ks_excerpt(ks_arena *arena, ks_text text, size_t most);

/* For a URL: all is escaped but letters, digits and -._~ */
ks_text ks_percent_encoded(ks_arena *arena, ks_text text);

/* Such as job/migrate, or pod -l app=web for a name whose `data` is NULL. */
ks_text ks_label(ks_arena *arena, ks_text kind, ks_text name, ks_text selector);

/* A diagnosis's `waiting_on`, without how long that has been. */
ks_text ks_timeless(ks_text awaited);

/* A CI runner takes a line that starts with `::` for a command, after any space or what has no
 * width. This spells the first colon of such a line as `colon`. */
ks_text ks_without_command(ks_arena *arena, ks_text line, const char *colon);

#define KS_SPELT_COLON "\\u003a"

#endif
