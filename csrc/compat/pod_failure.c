#include "compat/pod_failure.h"

#include "model/lookup.h"
#include "rules/pod_cause.h"

static ks_cause cause_of_exit(const ks_terminated *ending, bool as_armada) {
    if (ks_is(ending->reason, "OOMKilled")) return KS_CAUSE_OOM;
    return as_armada || ks_or(ending->exit_code, 0) != 0 ? KS_CAUSE_APP_ERROR : KS_NO_CAUSE;
}

static ks_cause cause_as_armada(const ks_object *pod, const ks_pod_failure *failure) {
    if (ks_is(pod->status.reason, "Evicted")) return KS_CAUSE_EVICTED;
    if (ks_is(pod->status.reason, "DeadlineExceeded")) return KS_CAUSE_DEADLINE_EXCEEDED;
    KS_EACH(ks_container_exit, ended, failure->exits) {
        if (ended->cause == KS_CAUSE_OOM) return KS_CAUSE_OOM;
    }
    return KS_CAUSE_APP_ERROR;
}

static ks_text describe_exits(ks_arena *arena, const ks_pod_failure *failure) {
    ks_texts lines = {0};
    KS_EACH(ks_container_exit, ended, failure->exits) {
        const ks_terminated *ending = ended->ending;
        if (ks_or(ending->exit_code, 0) == 0) continue;
        ks_texts_add(arena, &lines,
                     ks_format(arena, "Container %t failed with exit code %d because %t: %t\n",
                               ended->name, ks_or(ending->exit_code, 0), ending->reason,
                               ending->message));
    }
    return ks_join(arena, lines, "");
}

ks_pod_failure ks_pod_failure_of(ks_context *context, const ks_object *pod, bool as_armada) {
    ks_pod_failure failure = {0};
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++) {
        failure.unstable |=
            ks_waits_with(c, "ImagePullBackOff") || ks_waits_with(c, "ErrImagePull");
        const ks_terminated *ending = c->state.terminated;
        if (!ending) continue;
        *(ks_container_exit *)KS_ADD(context->arena, failure.exits) =
            (ks_container_exit){c->name, ending, cause_of_exit(ending, as_armada)};
    }
    failure.message = ks_either(pod->status.message, describe_exits(context->arena, &failure));
    if (as_armada) {
        failure.cause = cause_as_armada(pod, &failure);
        return failure;
    }
    ks_blame blame = ks_blame_pod(context, pod);
    failure.cause = blame.cause;
    if (blame.cause) failure.message = ks_either(failure.message, blame.detail);
    return failure;
}
