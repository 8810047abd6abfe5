/* Which of a workload's pods to blame. */
#ifndef KS_EXPLAIN_SUSPECT_H
#define KS_EXPLAIN_SUSPECT_H

#include "explain/inquiry.h"
#include "explain/pod_events.h"

/* Examines a pod with the events and the Node that are at hand. */
ks_suspect ks_examine_at_hand(const ks_inquiry *q, const ks_object *pod, bool in_hindsight);

/* The same, and notes that its events are needed. */
ks_suspect ks_suspect_of(const ks_inquiry *q, const ks_object *pod, bool in_hindsight);

/* Examines those of an owner's pods that have changed, and sorts them into their groups. */
void ks_sort_pods(const ks_inquiry *q, const ks_object *owner);

/* The newest of an owner's pods in a group that has no cause, or NULL. */
const ks_object *ks_newest_pod_in(const ks_inquiry *q, const ks_object *owner,
                                  ks_child_group group);

typedef bool ks_pod_filter(const ks_inquiry *q, const ks_object *pod, const void *argument);

/* The commonest cause among an owner's unfinished pods, and the newest pod that has it. With a
 * filter, only the pods that pass it count. */
ks_suspect ks_commonest_suspect(const ks_inquiry *q, const ks_object *owner, ks_pod_filter *filter,
                                const void *argument);

/* Notes that the events of the pods that are still starting are needed. */
void ks_need_events_of_starting(const ks_inquiry *q, const ks_object *owner);

#endif
