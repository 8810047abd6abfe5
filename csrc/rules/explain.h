/* Why is it not done? Follows ownership from a workload down to a pod, container and event. */
#ifndef KS_RULES_EXPLAIN_H
#define KS_RULES_EXPLAIN_H

#include "rules/script_verdict.h"
#include "rules/suspect.h"

/* The objects from the target down to the one that holds the cause. */
typedef struct ks_chain {
    const ks_object *object;
    ks_text reason, message;
    const struct ks_chain *below;
} ks_chain;

typedef struct ks_diagnosis {
    const ks_object *object;
    ks_verdict verdict;
    ks_suspect suspect; /* its pod is NULL for a cause that is no pod's */
    bool outdated;
    const ks_object *blocks_rollout; /* a pod that its StatefulSet will never replace by itself */
    const ks_chain *chain;
    const struct ks_diagnosis *last_job;
} ks_diagnosis;

ks_diagnosis ks_explain(ks_context *context, ks_family family, const ks_object *object,
                        ks_health health);

#endif
