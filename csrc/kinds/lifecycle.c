#include "kinds/lifecycle.h"

#include "kinds/custom/known.h"
#include "kinds/registry.h"
#include "model/lookup.h"
#include "rules/pod_cause.h"

const char *const ks_pod_phases[] = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};

bool ks_is_final_phase(ks_text phase) {
    return ks_pod_finished(&(ks_object){.status.phase = phase});
}

bool ks_is_run(const ks_object *object) {
    const ks_known_kind *known = object->type->is_custom ? ks_known_kind_of(object) : NULL;
    return known ? known->is_run : object->type->has_ended != NULL;
}

bool ks_has_run_to_end(ks_context *context, const ks_object *object) {
    return object->type->is_custom && ks_is_run(object)
               ? ks_judge(context, object, KS_DEFAULT_RULES).final
               : ks_has_ended(object);
}

ks_verdict ks_judge_ignoring_deletion(ks_context *context, const ks_object *object) {
    ks_object kept = *object;
    kept.meta.deletion = (ks_int){0};
    return ks_judge(context, &kept, KS_DEFAULT_RULES);
}

bool ks_limits_own_retries(const ks_kind *kind) { return kind == &ks_job_kind; }

bool ks_counts_in_phase(ks_context *context, ks_pod_history pod, ks_text phase,
                        bool as_aws_tester) {
    const ks_object *last = pod.last, *before = pod.before_deletion;
    if (!ks_same(last->status.phase, phase)) return false;
    if (!ks_pod_finished(last)) return !pod.is_gone && !ks_is_deleting(last);
    if (ks_in_phase(last, "Failed")) return true;
    /* A pod that had ended stays counted when it is cleaned up. One that is deleted while it runs
     * may exit 0 without having done its work. */
    if (before ? !ks_pod_finished(before) : ks_is_deleting(last)) return false;
    const ks_object *ended = before ? before : last;
    return as_aws_tester || !(ks_in_phase(ended, "Failed") || ks_was_stopped(context, ended));
}
