/* What was found about an object: its verdict, its cause, and the objects that lead there. */
#ifndef KS_EXPLAIN_DIAGNOSIS_H
#define KS_EXPLAIN_DIAGNOSIS_H

#include "explain/awaited.h"
#include "explain/finding.h"
#include "rules/assessment.h"
#include "rules/changes.h"

/* The objects from the target down to the one that holds the cause. */
typedef struct ks_chain {
    const ks_object *object;
    ks_text reason, message;
    const struct ks_chain *below;
} ks_chain;

typedef struct {
    ks_int revision, previous_revision, serving;
    bool is_serving_mixed; /* not all that serve are of the previous revision */
    ks_changes changes;
} ks_rollout;

typedef struct ks_diagnosis {
    const ks_object *object;
    ks_verdict verdict;
    ks_finding finding; /* its pod is NULL for a cause that is no pod's */
    const ks_condition
        *decided;       /* if its message is to be in the chain, in place of the verdict's */
    ks_awaited awaited; /* if there is no cause */
    ks_object_name root;
    const ks_chain *root_step; /* if the root has been read */
    ks_text hint;              /* replaces the usual hint of the cause */
    bool has_unfinished_child; /* so its chain is evidence even without a cause */
    bool outdated;
    const ks_object *blocks_rollout; /* a pod that its StatefulSet will never replace by itself */
    ks_text failed_indexes;
    ks_setting field;
    ks_rollout rollout;
    const ks_chain *chain;
    struct ks_diagnosis *last_job;
} ks_diagnosis;

/* The object at the end of the chain: the pod, if one is to blame. */
const ks_object *ks_blamed_object(const ks_diagnosis *diagnosis);

/* Puts an object on top of the chain. */
void ks_add_to_chain(const ks_query *q, ks_diagnosis *d, const ks_object *object,
                     ks_verdict verdict);

#endif
