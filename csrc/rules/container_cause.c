#include "rules/container_cause.h"

#include "model/lookup.h"
#include "rules/restart.h"
#include "rules/transient.h"

typedef struct {
    ks_context *context;
    const ks_object *pod;
    ks_restart_policies policies;
    bool in_hindsight;
} query;

static const ks_reason_row waiting_reasons[] = {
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

static const ks_reason_row exit_reasons[] = {
    {"OOMKilled", KS_CAUSE_OOM},
    {"StartError", KS_CAUSE_START_ERROR},
    {"ContainerCannotRun", KS_CAUSE_START_ERROR},
    {NULL, KS_NO_CAUSE},
};

/* The runtime says Unknown of what was running when it, or the machine, went down. */
static bool is_lost(const ks_terminated *ending) {
    return ks_is_unseen(ending) || (ending && ks_is(ending->reason, "Unknown"));
}

static const ks_terminated *exit_of(const query *q, const ks_container_status *c) {
    const ks_terminated *last = ks_last_exit(c);
    if (!last || is_lost(last)) return NULL;
    return q->in_hindsight || !ks_has_recovered(q->context, c) ? last : NULL;
}

static ks_cause cause_of_waiting(const ks_waiting *waiting) {
    if (ks_ends_with(waiting->reason, "HookError")) return KS_CAUSE_START_ERROR;
    return ks_cause_meant_by(waiting_reasons, waiting->reason);
}

ks_cause ks_cause_of_container_reason(ks_text reason) {
    if (ks_is(reason, "Error")) return KS_CAUSE_APP_ERROR;
    ks_cause cause = ks_cause_meant_by(exit_reasons, reason);
    return cause ? cause : cause_of_waiting(&(ks_waiting){.reason = reason});
}

static ks_cause cause_of_exit(const query *q, const ks_container_status *c,
                              ks_container_role role) {
    const ks_terminated *ending = ks_last_exit(c);
    int64_t code = ks_or(ending->exit_code, 0);
    bool is_latest = ending == c->state.terminated;
    bool restarts =
        !ks_pod_finished(q->pod) && (!is_latest || ks_restarts_after(&q->policies, c, role, code));
    ks_cause cause = ks_cause_meant_by(exit_reasons, ending->reason);
    if (code != 0) return cause ? cause : restarts ? KS_CAUSE_CRASH_LOOP : KS_CAUSE_APP_ERROR;
    if (!restarts || role == KS_INIT_CONTAINER) return KS_NO_CAUSE;
    /* One clean exit may be a reload. */
    bool has_exited_before = ks_or(c->restarts, 0) + is_latest >= 2;
    return cause ? cause : has_exited_before ? KS_CAUSE_CRASH_LOOP : KS_NO_CAUSE;
}

static ks_blame blame_state(const query *q, const ks_container_status *c, ks_container_role role) {
    static const ks_waiting not_waiting = {0};
    if (c->ready && !q->in_hindsight && !ks_is_looping(q->context, c)) return (ks_blame){0};
    if (ks_waits_with(c, "RestartingAllContainers")) return (ks_blame){0};

    const ks_waiting *waiting = c->state.waiting ? c->state.waiting : &not_waiting;
    ks_blame blame = {cause_of_waiting(waiting), waiting->message, .container = c->name};
    if (blame.cause == KS_CAUSE_INVALID_IMAGE || blame.cause == KS_CAUSE_IMAGE_PULL ||
        blame.cause == KS_CAUSE_CONFIG_ERROR) {
        return blame;
    }
    const ks_terminated *ending = exit_of(q, c);
    if (!ending) return blame;

    /* How a run ended says more than the back-off after it. */
    ks_cause ending_cause = cause_of_exit(q, c, role);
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

static ks_blame blame_container(const query *q, const ks_container_status *c,
                                ks_container_role role) {
    ks_blame blame = blame_state(q, c, role);
    blame.is_transient = ks_waits_with(c, "RegistryUnavailable");
    if (blame.cause) ks_refine_by_detail(&blame);
    return blame;
}

static ks_blame blame_init_containers(const query *q, ks_container_role role) {
    KS_EACH(ks_container_status, c, q->pod->status.init_containers) {
        if (ks_is_sidecar(&q->policies, c) != (role == KS_SIDECAR)) continue;
        ks_blame blame = blame_container(q, c, role);
        if (blame.cause) return blame;
    }
    return (ks_blame){0};
}

/* The first to die usually took the others with it. */
static ks_blame blame_regular_containers(const query *q) {
    ks_blame best = {0};
    int64_t best_end = 0;
    KS_EACH(ks_container_status, c, q->pod->status.containers) {
        ks_blame blame = blame_container(q, c, KS_REGULAR_CONTAINER);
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

/* Once the work is over, the kubelet stops the sidecars: their exits are then shutdown. */
static bool is_work_over(const ks_object *pod) {
    bool all_have_ended = true;
    KS_EACH(ks_container_status, c, pod->status.containers) {
        all_have_ended &= c->state.terminated != NULL;
    }
    return (all_have_ended || ks_pod_finished(pod)) && ks_any_has_run(pod->status.containers);
}

ks_blame ks_blame_containers(ks_context *context, const ks_object *pod, bool in_hindsight) {
    const query q = {context, pod, ks_restart_policies_of(context->arena, pod), in_hindsight};
    ks_blame blame = blame_init_containers(&q, KS_INIT_CONTAINER);
    if (!blame.cause) blame = blame_regular_containers(&q);
    return blame.cause || is_work_over(pod) ? blame : blame_init_containers(&q, KS_SIDECAR);
}

ks_blame ks_blame_lost_container(ks_context *context, const ks_object *pod) {
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++) {
        const ks_terminated *ending =
            c->state.terminated ? c->state.terminated : c->last_state.terminated;
        if (!is_lost(ending) ||
            (c->ready ? !ks_is_looping(context, c) : ks_has_recovered(context, c))) {
            continue;
        }
        return (ks_blame){KS_CAUSE_NODE_LOST, ending->message, .container = c->name};
    }
    return (ks_blame){0};
}

/* runc says `exec: "NAME": ...`, perhaps quoted again, and crun "executable file `NAME`". */
ks_text ks_program_in(ks_text words) {
    ks_text runc = ks_either(ks_before(ks_after(words, "exec: \""), "\""),
                             ks_before(ks_after(words, "exec: \\\""), "\\\""));
    return ks_either(runc, ks_before(ks_after(words, "executable file `"), "`"));
}
