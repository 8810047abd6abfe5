#include "rules/pod_cause.h"

#include "model/lookup.h"
#include "rules/container_cause.h"
#include "rules/restart.h"

static const ks_reason_row pod_reasons[] = {
    {"Evicted", KS_CAUSE_EVICTED},        {"DeadlineExceeded", KS_CAUSE_DEADLINE_EXCEEDED},
    {"Preempting", KS_CAUSE_PREEMPTED},   {"NodeLost", KS_CAUSE_NODE_LOST},
    {"NodeShutdown", KS_CAUSE_NODE_LOST}, {"Shutdown", KS_CAUSE_NODE_LOST},
    {"Terminated", KS_CAUSE_NODE_LOST},   {NULL, KS_NO_CAUSE},
};

static const ks_reason_row disruption_reasons[] = {
    {"PreemptionByScheduler", KS_CAUSE_PREEMPTED},
    {"DeletionByPodGC", KS_CAUSE_NODE_LOST},
    {"DeletionByTaintManager", KS_CAUSE_NODE_LOST},
    {NULL, KS_CAUSE_EVICTED},
};

static const ks_reason_row scheduling_reasons[] = {
    {"Unschedulable", KS_CAUSE_UNSCHEDULABLE},
    {"SchedulingGated", KS_CAUSE_SUSPENDED},
    {NULL, KS_NO_CAUSE},
};

/* What was done to the pod from outside. It outranks the exit codes that it leads to. */
static ks_blame blame_disruption(const ks_object *pod) {
    ks_text reason = pod->status.reason;
    ks_cause cause = reason.size ? ks_cause_meant_by(pod_reasons, reason) : KS_NO_CAUSE;
    if (!cause && ks_in_phase(pod, "Unknown")) cause = KS_CAUSE_NODE_LOST;
    if (!cause && reason.size && ks_in_phase(pod, "Failed")) cause = KS_CAUSE_NODE_REJECTED;
    if (cause) return (ks_blame){cause, .detail = pod->status.message};

    /* The condition only announces a termination, which may never come. */
    if (!ks_pod_finished(pod) && !ks_is_deleting(pod)) return (ks_blame){0};
    const ks_condition *disruption = ks_holds(pod, "DisruptionTarget");
    if (!disruption) return (ks_blame){0};
    return (ks_blame){ks_cause_meant_by(disruption_reasons, disruption->reason),
                      .detail = disruption->message};
}

static bool was_meant_to_run_on(ks_arena *arena, const ks_object *pod) {
    if (!ks_is(pod->spec.restart_policy, "Always")) return false;
    ks_restart_policies policies = ks_restart_policies_of(arena, pod);
    KS_EACH(ks_container_status, c, pod->status.containers) {
        if (ks_restarts_after(&policies, c, KS_REGULAR_CONTAINER, 0)) return true;
    }
    return policies.regular.count == 0;
}

/* A drain evicts pods that have ended too, and gives them no time to stop. */
static bool was_only_cleared(const ks_object *pod, ks_int time) {
    enum { LARGEST_SKEW = 60 };
    if (ks_or(pod->meta.deletion_grace, 1) != 0) return false;
    ks_int end = {0};
    KS_EACH(ks_container_status, c, pod->status.containers) {
        if (!c->state.terminated || !ks_has(c->state.terminated->finished)) return false;
        end = ks_max(end, c->state.terminated->finished);
    }
    return ks_has(end) && ks_above(time, ks_int_of(ks_or(end, 0) + LARGEST_SKEW));
}

/* The phase only says that every container exited 0, as many do when they are told to stop. */
static ks_blame blame_succeeded(ks_context *context, const ks_object *pod) {
    const ks_condition *disruption = ks_holds(pod, "DisruptionTarget");
    bool was_stopped = (disruption && !was_only_cleared(pod, disruption->changed)) ||
                       (!ks_is_deleting(pod) && was_meant_to_run_on(context->arena, pod));
    if (!was_stopped) return (ks_blame){0};
    ks_blame blame = blame_disruption(pod);
    return blame.cause ? blame : (ks_blame){KS_CAUSE_UNKNOWN, .detail = pod->status.message};
}

bool ks_was_stopped(ks_context *context, const ks_object *pod) {
    return ks_in_phase(pod, "Succeeded") && blame_succeeded(context, pod).cause;
}

const ks_condition *ks_infeasible_resize(const ks_object *pod) {
    static const ks_condition by_older_kubelet = {0};
    if (ks_is(pod->status.resize, "Infeasible")) return &by_older_kubelet;
    const ks_condition *pending = ks_holds(pod, "PodResizePending");
    return pending && ks_is(pending->reason, "Infeasible") ? pending : NULL;
}

ks_text ks_closed_gate(const ks_object *pod) {
    KS_EACH(ks_named, gate, pod->spec.readiness_gates) {
        const ks_condition *condition = ks_condition_named(pod, gate->name);
        if (!condition || !ks_is(condition->status, "True")) return gate->name;
    }
    return (ks_text){0};
}

ks_text ks_absent_claim(ks_text message) {
    ks_text rest = ks_after(message, "persistentvolumeclaim \""), name = ks_before(rest, "\"");
    return ks_starts_with(ks_after(rest, "\""), ks_text_of(" not found")) ? name : (ks_text){0};
}

static ks_blame blame_placement(const ks_object *pod) {
    const ks_condition *resize = ks_pod_finished(pod) ? NULL : ks_infeasible_resize(pod);
    if (resize)
        return (ks_blame){KS_CAUSE_UNSCHEDULABLE, resize->message, .since = resize->changed};
    const ks_condition *unscheduled = ks_condition_of(pod, "PodScheduled", "False");
    if (!unscheduled) return (ks_blame){0};
    return (ks_blame){ks_cause_meant_by(scheduling_reasons, unscheduled->reason),
                      .detail = unscheduled->message,
                      .is_misconfiguration = ks_absent_claim(unscheduled->message).size > 0};
}

static ks_blame find_blame(ks_context *context, const ks_object *pod, bool in_hindsight) {
    if (ks_in_phase(pod, "Succeeded")) return blame_succeeded(context, pod);
    ks_blame blame = blame_disruption(pod);
    if (blame.cause) return blame;

    bool has_failed = ks_in_phase(pod, "Failed");
    if (!has_failed && !in_hindsight) {
        if (ks_is_deleting(pod)) return (ks_blame){0};
        if (ks_holds(pod, "Ready") && !ks_looping_container(context, pod)) {
            return ks_infeasible_resize(pod) ? blame_placement(pod) : (ks_blame){0};
        }
    }
    blame = ks_blame_containers(context, pod, in_hindsight);
    /* The kubelet loses sight of containers whenever it removes a pod. */
    if (!blame.cause && !ks_is_deleting(pod)) blame = ks_blame_lost_container(context, pod);
    if (!blame.cause) blame = blame_placement(pod);
    if (blame.cause || !has_failed) return blame;
    return (ks_blame){KS_CAUSE_UNKNOWN, .detail = pod->status.message};
}

static ks_int transition_of(const ks_object *pod, const char *type) {
    const ks_condition *condition = ks_condition_of(pod, type, NULL);
    return condition ? condition->changed : (ks_int){0};
}

ks_int ks_troubled_since(const ks_object *pod) {
    return ks_first(transition_of(pod, "Ready"), ks_scheduled_since(pod));
}

ks_int ks_scheduled_since(const ks_object *pod) {
    return ks_first(transition_of(pod, "PodScheduled"), pod->meta.created);
}

static ks_blame dated_blame(ks_context *context, const ks_object *pod, bool in_hindsight) {
    ks_blame blame = find_blame(context, pod, in_hindsight);
    if (!blame.cause) return (ks_blame){0};
    blame.since = ks_first(blame.since, ks_troubled_since(pod));
    return blame;
}

ks_blame ks_blame_pod(ks_context *context, const ks_object *pod) {
    return dated_blame(context, pod, false);
}

ks_blame ks_blame_pod_in_hindsight(ks_context *context, const ks_object *pod) {
    return dated_blame(context, pod, !ks_pod_finished(pod));
}

const ks_object *ks_state_to_explain(ks_context *context, const ks_object *before,
                                     const ks_object *last) {
    if (ks_pod_finished(before)) return before;
    bool was_in_trouble = ks_blame_pod_in_hindsight(context, before).cause;
    return was_in_trouble && !blame_disruption(last).cause ? before : last;
}
