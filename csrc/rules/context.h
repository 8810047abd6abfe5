/* All that a rule may use besides its objects. Rules have no heap, I/O or clock of their own. */
#ifndef KS_RULES_CONTEXT_H
#define KS_RULES_CONTEXT_H

#include "base/format.h"
#include "base/integer.h"

typedef struct ks_context {
    ks_arena *arena;
    int64_t now;
    ks_int recheck; /* when time alone could next change what was decided; no event marks it */
} ks_context;

/* Whether `seconds` have passed since a time, which must be present. */
static inline bool ks_elapsed(ks_context *context, ks_int since, int64_t seconds) {
    int64_t due = ks_or(since, 0) + seconds;
    if (context->now >= due) return true;
    if (due < ks_or(context->recheck, INT64_MAX)) context->recheck = ks_int_of(due);
    return false;
}

#endif
