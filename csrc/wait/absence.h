/* What a wait makes of a goal that has too few members, or none. */
#ifndef KS_WAIT_ABSENCE_H
#define KS_WAIT_ABSENCE_H

#include "wait/judge.h"

/* A list in a namespace that does not exist is merely empty. So for as long as a target has had no
 * member, the namespace is followed too. */
void ks_follow_namespace(ks_arena *arena, ks_goal *goal, ks_errands *errands);

/* Once a goal is known, decides for good whether its absence, or a peer's, ends the wait. */
void ks_judge_absence(ks_wait *wait, ks_goal *goal);

/* Where it has no status, reason or message, those are as for anything that is not found. */
typedef struct {
    bool is_any; /* something is not there */
    const char *status, *reason;
    ks_text message;
    ks_text namespace; /* if that is not there either */
    bool is_done;
    bool has_never_appeared; /* as opposed to having left, or not having been readable */
} ks_absence;

ks_absence ks_absence_of(const ks_wait *wait, ks_arena *arena, const ks_goal *goal);

#endif
