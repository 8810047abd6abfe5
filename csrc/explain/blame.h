/* The steps that the kinds' rules share. Each says whether it found a cause. */
#ifndef KS_EXPLAIN_BLAME_H
#define KS_EXPLAIN_BLAME_H

#include "explain/find_cause.h"

bool ks_blame_finding(const ks_query *q, ks_diagnosis *d, ks_finding finding);

/* The condition may be NULL. */
bool ks_blame_condition(ks_diagnosis *d, ks_cause cause, const ks_condition *condition);

bool ks_blame_event(ks_diagnosis *d, ks_cause cause, const ks_object *event);

/* Holds back a Current object whose own spec cannot work. */
bool ks_blame_setting(ks_diagnosis *d, const char *reason, ks_text message);

/* The commonest cause among the owner's unfinished pods. Without one, it notes which is awaited. */
bool ks_blame_pods(const ks_query *q, ks_diagnosis *d, const ks_object *owner);

/* Notes that the newest pod of a group is awaited, unless something else already is. */
void ks_await_pods(const ks_query *q, ks_diagnosis *d, const ks_object *owner,
                   ks_child_group group);

/* For what a controller provisions: its newest event that tells of a failure, whatever its type,
 * unless one with the reason `success` has followed. */
const ks_object *ks_provisioning_failure(ks_objects events, const char *success);

ks_cause ks_cause_of_refusal(ks_text message);

/* Pods that the API server refused do not exist, so only their owner can tell. */
bool ks_blame_refusal(const ks_query *q, ks_diagnosis *d, const ks_object *owner, int64_t wanted);

/* Overturns a Current verdict, since a controller counts a pod as ready between two crashes. Lesser
 * restarts only give a warning. */
bool ks_blame_restarts(const ks_query *q, ks_diagnosis *d, const ks_object *owner);

/* Adds the warning Restarting, if the pod has restarted often and lately. */
void ks_warn_of_restarts(ks_context *context, const ks_object *pod, ks_verdict *verdict);

/* Warns of a run and its cause. `state` is how it stands, such as "failed". */
void ks_warn_of_run(ks_arena *arena, ks_diagnosis *d, const char *reason, const char *state,
                    const ks_diagnosis *run);

/* ks_blame_restarts as a kind's `verify`, for one that owns its pods itself. */
ks_blame_rule ks_verify_own_pods;

#endif
