#include "rules/suspect.h"

#include "model/lookup.h"
#include "rules/indexes.h"
#include "rules/kinds.h"
#include "rules/restart.h"

ks_suspect ks_commonest_suspect(ks_context *context, ks_family family, ks_objects pods) {
    ks_suspect newest[KS_CAUSE_COUNT] = {0};
    size_t counts[KS_CAUSE_COUNT] = {0};
    ks_cause best = KS_NO_CAUSE;
    for (size_t i = 0; i < pods.count; i++) {
        ks_suspect suspect = ks_examine_pod(context, family, pods.items[i], pods.items[i]->removed);
        ks_cause cause = suspect.blame.cause;
        if (!cause) continue;
        if (!counts[cause]++ || ks_is_newer(suspect.pod, newest[cause].pod)) {
            newest[cause] = suspect;
        }
        if (!best || counts[cause] > counts[best] ||
            (counts[cause] == counts[best] && ks_is_newer(newest[cause].pod, newest[best].pod))) {
            best = cause;
        }
    }
    return newest[best];
}

static ks_int failure_time(const ks_object *pod) {
    ks_int latest = {0};
    const ks_container_status *container;
    for (size_t i = 0; (container = ks_container_at(pod, i)) != NULL; i++) {
        if (ks_last_exit(container)) latest = ks_max(latest, ks_last_exit(container)->finished);
    }
    return ks_first(latest, pod->meta.created);
}

/* A Job that gives up stops its other pods. They fail last, but they are not why. */
typedef enum { STOPPED_BY_THE_JOB, HELD_UP, FAILED_BY_ITSELF } standing;

static standing standing_of(const ks_suspect *suspect, const ks_condition *gave_up) {
    const ks_object *pod = suspect->pod;
    ks_cause cause = suspect->blame.cause;
    if (!ks_pod_finished(pod)) return ks_has(suspect->blame.exit_code) ? FAILED_BY_ITSELF : HELD_UP;
    if (ks_in_phase(pod, "Succeeded")) return HELD_UP;
    bool has_run =
        ks_any_has_run(pod->status.containers) || ks_any_has_run(pod->status.init_containers);
    if (pod->meta.deleting && !has_run && ks_fault_of(&suspect->blame) != KS_FAULT_INFRASTRUCTURE) {
        return cause == KS_CAUSE_UNKNOWN ? STOPPED_BY_THE_JOB : HELD_UP;
    }
    bool looks_stopped = cause == KS_CAUSE_APP_ERROR || cause == KS_CAUSE_UNKNOWN;
    bool ended_after =
        gave_up && ks_has(gave_up->changed) && !ks_above(gave_up->changed, failure_time(pod));
    return looks_stopped && ended_after && pod->meta.deleting ? STOPPED_BY_THE_JOB
                                                              : FAILED_BY_ITSELF;
}

static bool failed_later(const ks_object *a, const ks_object *b) {
    ks_int a_time = failure_time(a), b_time = failure_time(b);
    return ks_above(a_time, b_time) || (!ks_above(b_time, a_time) && ks_is_newer(a, b));
}

/* Above zero if `a` is the likelier reason for the Job's failure. */
static int lead_of(const ks_suspect *a, const ks_suspect *b, const ks_condition *gave_up) {
    int lead = (int)standing_of(a, gave_up) - (int)standing_of(b, gave_up);
    /* Every failed index fails the Job, and a retry for one's eviction would rerun another's bug.
     */
    if (lead == 0 && gave_up && ks_has(ks_completion_index(a->pod))) {
        lead = (int)ks_fault_of(&b->blame) - (int)ks_fault_of(&a->blame);
    }
    return lead ? lead : failed_later(a->pod, b->pod);
}

ks_suspect ks_last_to_fail(ks_context *context, ks_family family, const ks_object *job,
                           ks_objects pods) {
    const ks_condition *gave_up = ks_job_failure(job);
    if (gave_up) pods = ks_pods_of_failed_indexes(context->arena, job, pods);
    ks_suspect best = {0};
    for (size_t i = 0; i < pods.count; i++) {
        /* While the Job goes on, a pod that has not ended has not failed. */
        if (!gave_up && !ks_pod_finished(pods.items[i])) continue;
        ks_suspect suspect = ks_examine_pod(context, family, pods.items[i], true);
        if (suspect.pod && (!best.pod || lead_of(&suspect, &best, gave_up) > 0)) best = suspect;
    }
    return best;
}

ks_suspect ks_never_started(ks_context *context, ks_family family, ks_objects pods) {
    const ks_object *newest = ks_newest_of(pods);
    ks_suspect best = {0};
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        /* An attempt that ended and was replaced is not what used up the time. */
        bool was_replaced = ks_pod_finished(pod) && pod != newest;
        if (was_replaced || ks_any_has_run(pod->status.containers)) continue;
        ks_suspect suspect = ks_examine_pod(context, family, pod, true);
        /* An init container's exit in a pod that is being deleted is the deadline's doing. */
        bool was_stopped = suspect.blame.cause == KS_CAUSE_APP_ERROR && pod->meta.deleting;
        if (!suspect.pod || suspect.blame.cause == KS_CAUSE_UNKNOWN || was_stopped) continue;
        if (!best.pod || ks_is_newer(pod, best.pod)) best = suspect;
    }
    return best;
}
