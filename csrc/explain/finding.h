/* Which of a workload's pods to blame. */
#ifndef KS_EXPLAIN_FINDING_H
#define KS_EXPLAIN_FINDING_H

#include "explain/pod_events.h"
#include "explain/query.h"

/* Whether its Node can still explain it. */
bool ks_is_on_node(const ks_object *pod);

/* A pod's cause, by itself, its events and its Node. */
ks_finding ks_finding_of(const ks_query *q, const ks_object *pod, bool in_hindsight);

/* Examines those of an owner's pods that have changed, and sorts them into their groups. */
void ks_sort_pods(const ks_query *q, const ks_object *owner);

/* The newest of an owner's pods in a group that has no cause, or NULL. */
const ks_object *ks_newest_pod_in(const ks_query *q, const ks_object *owner, ks_child_group group);

/* The same with no need noted, for a caller that allows for what a Node may have changed. */
const ks_object *ks_newest_sorted(const ks_query *q, const ks_object *owner, ks_child_group group);

typedef bool ks_pod_filter(const ks_query *q, const ks_object *pod);

/* The commonest cause among an owner's unfinished pods, and the newest pod that has it. With a
 * filter, only the pods that pass it count. */
ks_finding ks_commonest_finding(const ks_query *q, const ks_object *owner, ks_pod_filter *filter);

/* The same among those that are not outdated. */
ks_finding ks_commonest_current_finding(const ks_query *q, const ks_object *owner,
                                        ks_revision newest);

#endif
