#include "model/lookup.h"
#include "rules/kinds.h"
#include "rules/pod_cause.h"
#include "rules/restart.h"

/* The scheduler often reports Unschedulable once, then finds a node. */
enum { SCHEDULING_GRACE = 15 };

static ks_verdict judge_ready(ks_context *context, const ks_object *pod, ks_rule_set rules) {
    const ks_container_status *looping =
        rules == KS_DEFAULT_RULES ? ks_looping_container(context, pod) : NULL;
    if (looping) {
        return ks_in_progress("ContainerRestarting",
                              ks_format(context->arena,
                                        "Container %t is ready, but keeps restarting",
                                        looping->name));
    }
    if (rules == KS_DEFAULT_RULES && ks_infeasible_resize(pod)) {
        return ks_in_progress("ResizeInfeasible", ks_text_of("Pod cannot be resized on its node"));
    }
    return ks_current(ks_text_of("Pod is Ready"));
}

ks_verdict ks_stopped_pod(void) {
    return ks_failed("PodStopped", ks_text_of("Pod was stopped before it had finished"));
}

static ks_verdict judge_running(ks_context *context, const ks_object *pod, ks_rule_set rules) {
    if (ks_holds(pod, "Ready")) return judge_ready(context, pod, rules);
    ks_texts looping = {0};
    KS_EACH(ks_container_status, c, pod->status.containers) {
        if (c->name.data && ks_waits_with(c, "CrashLoopBackOff")) {
            ks_texts_add(context->arena, &looping, c->name);
        }
    }
    if (looping.count == 0) {
        return ks_in_progress("PodRunningNotReady", ks_text_of("Pod is running but is not Ready"));
    }
    return ks_failing("ContainerCrashLooping",
                      ks_format(context->arena, "Containers in CrashLoop state: %t",
                                ks_join(context->arena, looping, ",")));
}

static ks_verdict judge_pending(ks_context *context, const ks_object *pod) {
    const ks_condition *unscheduled = ks_condition_of(pod, "PodScheduled", "False");
    if (!unscheduled || !ks_is(unscheduled->reason, "Unschedulable")) {
        return ks_in_progress("PodPending", ks_text_of("Pod is in the Pending phase"));
    }
    if (ks_has(pod->meta.created) && !ks_elapsed(context, pod->meta.created, SCHEDULING_GRACE)) {
        return ks_in_progress("PodNotScheduled", ks_text_of("Pod has not been scheduled"));
    }
    return ks_failing("PodUnschedulable", ks_text_of("Pod could not be scheduled"));
}

ks_verdict ks_judge_pod(ks_context *context, const ks_object *pod, ks_rule_set rules) {
    if (ks_in_phase(pod, "Running")) return judge_running(context, pod, rules);
    if (ks_in_phase(pod, "Pending")) return judge_pending(context, pod);
    if (ks_in_phase(pod, "Succeeded")) {
        if (rules == KS_DEFAULT_RULES && ks_was_stopped(context, pod)) return ks_stopped_pod();
        return ks_current(ks_text_of("Pod has completed successfully"));
    }
    if (ks_in_phase(pod, "Failed")) {
        ks_text message = ks_text_of("Pod has completed, but not successfully");
        return rules == KS_DEFAULT_RULES ? ks_failed("PodFailed", message) : ks_current(message);
    }
    if (pod->status.phase.size == 0) {
        return ks_in_progress("PodNotObserved", ks_text_of("Pod phase not available"));
    }
    if (rules != KS_DEFAULT_RULES) {
        return (ks_verdict){.problem =
                                ks_format(context->arena, "unknown phase %t", pod->status.phase)};
    }
    return ks_in_progress("PodUnknown",
                          ks_format(context->arena, "Pod is in phase %t", pod->status.phase));
}
