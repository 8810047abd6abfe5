/* A rule's `message`: text that was copied from the output, or a Lua pattern. */
#ifndef KS_POLICY_PATTERN_H
#define KS_POLICY_PATTERN_H

#include "base/arena.h"

/* The pattern with each - within a word standing for itself. Its `data` is NULL if the pattern is
 * malformed, which Lua reports only when a match gets that far. */
ks_text ks_hyphenated_pattern(ks_arena *arena, ks_text pattern);

/* Copied words may hold a stray bracket or percent sign, and are then no broken pattern. */
bool ks_is_phrase(ks_text text);

#endif
