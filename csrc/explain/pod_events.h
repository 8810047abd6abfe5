/* What a pod's events and its Node add to its status. */
#ifndef KS_EXPLAIN_POD_EVENTS_H
#define KS_EXPLAIN_POD_EVENTS_H

#include "rules/cause.h"
#include "rules/context.h"

/* `node` is NULL if it is not in the graph. In hindsight is for a pod that a Job has given up on:
 * see ks_blame_pod_in_hindsight. */
ks_finding ks_examine_pod(ks_context *context, const ks_object *pod, ks_objects events,
                          const ks_object *node, bool in_hindsight);

/* The registry's words. Before Kubernetes 1.32, a back-off does not repeat them. */
ks_text ks_answer_to_pull(const ks_blame *blame, ks_objects events);

#endif
