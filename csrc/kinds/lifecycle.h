/* How a pod, a Job or any other run ended, and what its deletion does to that. */
#ifndef KS_KINDS_LIFECYCLE_H
#define KS_KINDS_LIFECYCLE_H

#include "rules/status.h"

enum { KS_POD_PHASE_COUNT = 5 };

extern const char *const ks_pod_phases[KS_POD_PHASE_COUNT];

/* Whether a pod never leaves this phase. */
bool ks_is_final_phase(ks_text phase);

/* Whether it is of a kind that runs to an end, built in or custom; and whether it has reached it.
 */
bool ks_is_run(const ks_object *object);
bool ks_has_run_to_end(ks_context *context, const ks_object *object);

/* The verdict that it would have if it were not being deleted. */
ks_verdict ks_judge_ignoring_deletion(ks_context *context, const ks_object *object);

/* A pod is Current as soon as it is ready, while a Job is only once it is complete. */
static inline bool ks_is_current_before_end(const ks_kind *kind) {
    return kind->has_ended && !kind->is_judged_by_outcome;
}

/* A Job gives up by itself, at its backoffLimit. */
bool ks_limits_own_retries(const ks_kind *kind);

/* What a watch has seen of a pod. */
typedef struct {
    const ks_object *last;
    const ks_object *before_deletion; /* NULL unless it was seen before its deletion began */
    bool is_gone;
} ks_pod_history;

/* Whether the pod counts as one in a phase. aws-k8s-tester also counts a pod that was stopped. */
bool ks_counts_in_phase(ks_context *context, ks_pod_history pod, ks_text phase, bool as_aws_tester);

#endif
