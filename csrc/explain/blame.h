/* The steps that the kinds' rules share. Each says whether it found a cause. */
#ifndef KS_EXPLAIN_BLAME_H
#define KS_EXPLAIN_BLAME_H

#include "explain/explain.h"

bool ks_blame_suspect(const ks_inquiry *q, ks_diagnosis *d, ks_suspect suspect);

/* The condition may be NULL. */
bool ks_blame_condition(ks_diagnosis *d, ks_cause cause, const ks_condition *condition);

bool ks_blame_event(ks_diagnosis *d, ks_cause cause, const ks_object *event);

/* The commonest cause among the owner's unfinished pods. */
bool ks_blame_pods(const ks_inquiry *q, ks_diagnosis *d, const ks_object *owner);

ks_cause ks_cause_of_refusal(ks_text message);

/* Pods that the API server refused do not exist, so only their owner can tell. */
bool ks_blame_refusal(const ks_inquiry *q, ks_diagnosis *d, const ks_object *owner, int64_t wanted);

/* Overturns a Current verdict. A controller counts a pod as ready between two crashes. */
bool ks_blame_restarts(const ks_inquiry *q, ks_diagnosis *d, const ks_object *owner);

/* The same as a kind's `doubt`, for one that owns its pods itself. */
ks_blame_rule ks_doubt_own_pods;

#endif
