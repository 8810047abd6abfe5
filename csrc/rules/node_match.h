/* Whether a node meets a pod's selector, affinity and tolerations, as the scheduler decides it. */
#ifndef KS_RULES_NODE_MATCH_H
#define KS_RULES_NODE_MATCH_H

#include "model/settings.h"

/* `value` is that of the requirement's key. */
bool ks_meets(const ks_label_requirement *requirement, ks_text value);

bool ks_node_matches(const ks_object *node, const ks_pod_settings *pod);

/* Kubernetes and autoscalers put these on a node that is starting, ailing or going. */
bool ks_is_passing_taint(ks_text key);

/* A taint that keeps the pod off the node and will not pass, or NULL. */
const ks_taint *ks_lasting_obstacle(const ks_object *node, const ks_pod_settings *pod);

#endif
