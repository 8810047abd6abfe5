/* All that a rule may use besides its objects. Rules have no heap, I/O or clock of their own. */
#ifndef KS_RULES_CONTEXT_H
#define KS_RULES_CONTEXT_H

#include "base/format.h"
#include "base/integer.h"

typedef struct ks_context {
    ks_arena *arena;
    int64_t now;
    ks_int recheck;    /* when time alone could next change what was decided; no event marks it */
    ks_int seen_until; /* for a dump that may be older than `now`, the newest time in it */
    ks_int relied_on;  /* the latest time up to which something was taken to have lasted */
} ks_context;

/* Whether `seconds` have passed since a time, which must be present. */
static inline bool ks_elapsed(ks_context *context, ks_int since, int64_t seconds) {
    int64_t due = ks_or(since, 0) + seconds;
    if (context->now >= due) return true;
    if (due < ks_or(context->recheck, INT64_MAX)) context->recheck = ks_int_of(due);
    return false;
}

/* The same for good news: that something has recovered, stayed up or is no longer recent. Time that
 * nobody saw is no evidence of that. */
static inline bool ks_outlasted(ks_context *context, ks_int since, int64_t seconds) {
    int64_t due = ks_or(since, 0) + seconds;
    if (due > ks_or(context->seen_until, due) || !ks_elapsed(context, since, seconds)) return false;
    context->relied_on = ks_max(context->relied_on, ks_int_of(due));
    return true;
}

#endif
