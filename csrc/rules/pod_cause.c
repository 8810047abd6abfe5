#include "rules/pod_cause.h"

#include "model/lookup.h"
#include "rules/sidecars.h"

/* A restarted container that has run this long is warming up, not looping. */
enum { STABLE_RUN = 30 };

typedef struct {
    ks_context *context;
    const ks_object *pod;
    bool in_hindsight;
} inquiry;

typedef struct {
    const char *reason;
    ks_cause cause;
} meaning;

static ks_cause look_up(const meaning *table, ks_text reason) {
    while (table->reason && !ks_is(reason, table->reason)) table++;
    return table->cause;
}

static const meaning pod_reasons[] = {
    {"Evicted", KS_CAUSE_EVICTED},        {"DeadlineExceeded", KS_CAUSE_DEADLINE_EXCEEDED},
    {"Preempting", KS_CAUSE_PREEMPTED},   {"NodeLost", KS_CAUSE_NODE_LOST},
    {"NodeShutdown", KS_CAUSE_NODE_LOST}, {"Shutdown", KS_CAUSE_NODE_LOST},
    {"Terminated", KS_CAUSE_NODE_LOST},   {NULL, KS_NO_CAUSE},
};

static const meaning disruption_reasons[] = {
    {"PreemptionByScheduler", KS_CAUSE_PREEMPTED},
    {"DeletionByPodGC", KS_CAUSE_NODE_LOST},
    {"DeletionByTaintManager", KS_CAUSE_NODE_LOST},
    {NULL, KS_CAUSE_EVICTED},
};

static const meaning scheduling_reasons[] = {
    {"Unschedulable", KS_CAUSE_UNSCHEDULABLE},
    {"SchedulingGated", KS_CAUSE_SUSPENDED},
    {NULL, KS_NO_CAUSE},
};

static const meaning waiting_reasons[] = {
    {"CrashLoopBackOff", KS_CAUSE_CRASH_LOOP},
    {"ImagePullBackOff", KS_CAUSE_IMAGE_PULL},
    {"ErrImagePull", KS_CAUSE_IMAGE_PULL},
    {"ImageInspectError", KS_CAUSE_IMAGE_PULL},
    {"RegistryUnavailable", KS_CAUSE_IMAGE_PULL},
    {"SignatureValidationFailed", KS_CAUSE_IMAGE_PULL},
    {"InvalidImageName", KS_CAUSE_INVALID_IMAGE},
    {"ErrImageNeverPull", KS_CAUSE_INVALID_IMAGE},
    {"CreateContainerConfigError", KS_CAUSE_CONFIG_ERROR},
    {"CreateContainerError", KS_CAUSE_START_ERROR},
    {"RunContainerError", KS_CAUSE_START_ERROR},
    {NULL, KS_NO_CAUSE},
};

static const meaning exit_reasons[] = {
    {"OOMKilled", KS_CAUSE_OOM},
    {"StartError", KS_CAUSE_START_ERROR},
    {"ContainerCannotRun", KS_CAUSE_START_ERROR},
    {NULL, KS_NO_CAUSE},
};

static const ks_terminated *exit_of(const inquiry *q, const ks_container_status *c) {
    const ks_terminated *last = ks_last_exit(c);
    const ks_running *running = c->state.running;
    if (!last || c->state.terminated || q->in_hindsight) return last;
    bool has_recovered =
        running && ks_has(running->started) && ks_elapsed(q->context, running->started, STABLE_RUN);
    return has_recovered ? NULL : last;
}

static ks_cause cause_of_waiting(const ks_waiting *waiting) {
    if (ks_ends_with(waiting->reason, "HookError")) return KS_CAUSE_START_ERROR;
    return look_up(waiting_reasons, waiting->reason);
}

static ks_cause cause_of_exit(const inquiry *q, const ks_terminated *ending, bool is_sidecar) {
    ks_cause cause = look_up(exit_reasons, ending->reason);
    if (cause || ks_or(ending->exit_code, 0) == 0) return cause;
    bool restarts = is_sidecar || !ks_is(q->pod->spec.restart_policy, "Never");
    return restarts && !ks_pod_finished(q->pod) ? KS_CAUSE_CRASH_LOOP : KS_CAUSE_APP_ERROR;
}

static ks_blame blame_container(const inquiry *q, const ks_container_status *c, bool is_sidecar) {
    static const ks_waiting not_waiting = {0};
    if (c->ready && !q->in_hindsight) return (ks_blame){0};
    if (c->state.terminated && ks_or(c->state.terminated->exit_code, 0) == 0) return (ks_blame){0};

    const ks_waiting *waiting = c->state.waiting ? c->state.waiting : &not_waiting;
    ks_blame blame = {cause_of_waiting(waiting), waiting->message, .container = c->name};
    if (blame.cause == KS_CAUSE_INVALID_IMAGE || blame.cause == KS_CAUSE_IMAGE_PULL ||
        blame.cause == KS_CAUSE_CONFIG_ERROR) {
        return blame;
    }
    const ks_terminated *ending = exit_of(q, c);
    if (!ending) return blame;

    /* How a run ended says more than the back-off after it. */
    ks_cause ending_cause = cause_of_exit(q, ending, is_sidecar);
    blame.exit_code = ks_int_of(ks_or(ending->exit_code, 0));
    if (blame.cause == KS_CAUSE_START_ERROR && ending_cause != KS_CAUSE_OOM) {
        blame.detail = ks_either(waiting->message, ending->message);
        return blame;
    }
    blame.detail = ks_either(ending->message, waiting->message);
    if (!blame.cause || ending_cause == KS_CAUSE_OOM || ending_cause == KS_CAUSE_START_ERROR) {
        blame.cause = ending_cause;
    }
    return blame;
}

static ks_blame blame_init_containers(const inquiry *q, ks_texts sidecars, bool among_sidecars) {
    KS_EACH(ks_container_status, c, q->pod->status.init_containers) {
        if (ks_is_sidecar(sidecars, c) != among_sidecars) continue;
        ks_blame blame = blame_container(q, c, among_sidecars);
        if (blame.cause) return blame;
    }
    return (ks_blame){0};
}

/* The first to die usually took the others with it. */
static ks_blame blame_regular_containers(const inquiry *q) {
    ks_blame best = {0};
    int64_t best_end = 0;
    KS_EACH(ks_container_status, c, q->pod->status.containers) {
        ks_blame blame = blame_container(q, c, false);
        if (!blame.cause) continue;
        int64_t end =
            ks_has(blame.exit_code) ? ks_or(ks_last_exit(c)->finished, INT64_MAX) : INT64_MAX;
        int more_oom = (blame.cause == KS_CAUSE_OOM) - (best.cause == KS_CAUSE_OOM);
        if (!best.cause || more_oom > 0 || (more_oom == 0 && end < best_end)) {
            best = blame;
            best_end = end;
        }
    }
    return best;
}

static ks_blame blame_containers(const inquiry *q) {
    ks_texts sidecars = ks_sidecars_of(q->context->arena, q->pod);
    ks_blame blame = blame_init_containers(q, sidecars, false);
    if (!blame.cause) blame = blame_regular_containers(q);
    /* Once the work is over, the kubelet stops the sidecars: their 137 or 143 is shutdown. */
    bool was_shut_down = ks_pod_finished(q->pod) && ks_any_has_run(q->pod->status.containers);
    return blame.cause || was_shut_down ? blame : blame_init_containers(q, sidecars, true);
}

/* What was done to the pod from outside. It outranks the exit codes that it leads to. */
static ks_blame blame_surroundings(const ks_object *pod) {
    bool has_failed = ks_in_phase(pod, "Failed");
    ks_cause cause =
        pod->status.reason.size ? look_up(pod_reasons, pod->status.reason) : KS_NO_CAUSE;
    if (!cause && ks_in_phase(pod, "Unknown")) cause = KS_CAUSE_NODE_LOST;
    if (!cause && has_failed && pod->status.reason.size) cause = KS_CAUSE_NODE_REJECTED;
    if (cause) return (ks_blame){cause, .detail = pod->status.message};

    /* The condition only announces a termination, which may never come. */
    if (!has_failed && !pod->meta.deleting) return (ks_blame){0};
    const ks_condition *disruption = ks_holds(pod, "DisruptionTarget");
    if (!disruption) return (ks_blame){0};
    return (ks_blame){look_up(disruption_reasons, disruption->reason),
                      .detail = disruption->message};
}

static ks_blame find_blame(const inquiry *q) {
    const ks_object *pod = q->pod;
    if (ks_in_phase(pod, "Succeeded")) return (ks_blame){0};
    ks_blame blame = blame_surroundings(pod);
    if (blame.cause) return blame;

    bool has_failed = ks_in_phase(pod, "Failed");
    if (!has_failed && !q->in_hindsight && (pod->meta.deleting || ks_holds(pod, "Ready"))) {
        return (ks_blame){0};
    }
    blame = blame_containers(q);
    if (blame.cause) return blame;

    const ks_condition *unscheduled = ks_condition_of(pod, "PodScheduled", "False");
    ks_cause cause = unscheduled ? look_up(scheduling_reasons, unscheduled->reason) : KS_NO_CAUSE;
    if (cause) return (ks_blame){cause, .detail = unscheduled->message};
    return has_failed ? (ks_blame){KS_CAUSE_UNKNOWN, .detail = pod->status.message} : (ks_blame){0};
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

static ks_blame dated_blame(inquiry q) {
    ks_blame blame = find_blame(&q);
    if (blame.cause) blame.since = ks_troubled_since(q.pod);
    return blame;
}

ks_blame ks_blame_pod(ks_context *context, const ks_object *pod) {
    return dated_blame((inquiry){context, pod, false});
}

ks_blame ks_blame_pod_in_hindsight(ks_context *context, const ks_object *pod) {
    return dated_blame((inquiry){context, pod, !ks_pod_finished(pod)});
}

const ks_object *ks_more_telling_state(ks_context *context, const ks_object *before,
                                       const ks_object *last) {
    if (ks_pod_finished(before)) return before;
    bool was_in_trouble = ks_blame_pod_in_hindsight(context, before).cause;
    return was_in_trouble && !blame_surroundings(last).cause ? before : last;
}
