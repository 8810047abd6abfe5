/* A custom resource is explained by whatever it owns. */
#ifndef KS_KINDS_CUSTOM_OWNED_H
#define KS_KINDS_CUSTOM_OWNED_H

#include "explain/diagnosis.h"

/* Without a cause, it notes the deepest thing that is awaited. */
bool ks_blame_owned(const ks_query *q, ks_diagnosis *d, ks_int wanted_replicas);

/* For one that says nothing of itself: it is not done until the workloads that it owns are. */
bool ks_judge_by_owned(const ks_query *q, ks_diagnosis *d, ks_int wanted_replicas);

/* Notes all that the subject may own, and what lies between it and those. */
void ks_need_owned_by_custom(const ks_query *q);

/* Notes the kinds that the subject's row says it owns. */
void ks_need_child_kinds(const ks_query *q);

/* Whether to ask a child. Ownership may run in a circle, or part and join again, and no object is
 * asked twice. */
bool ks_follow(const ks_query *q, const ks_object *child);

/* The more exact cause, then the worse status, then the newer object. */
bool ks_outranks(const ks_diagnosis *a, const ks_diagnosis *b);

/* Whether a later sibling has a name that differs only in its generated parts. */
bool ks_was_run_again(const ks_object *run, ks_objects siblings);

/* Gives the verdict WorkloadFailed or WorkloadNotDone, on the basis that it had. */
void ks_hold_back_for(ks_arena *arena, ks_diagnosis *d, const ks_object *child, bool has_failed);

/* Takes all of a child's diagnosis but its verdict. */
void ks_become_child(ks_diagnosis *d, ks_diagnosis child);

/* Copies those whose reason is new. */
void ks_pass_up_warnings(ks_arena *arena, const ks_verdict *from, ks_verdict *to);

#endif
