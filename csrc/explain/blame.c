#include "explain/blame.h"

#include "model/event.h"
#include "model/lookup.h"
#include "rules/restart.h"

bool ks_blame_suspect(const ks_inquiry *q, ks_diagnosis *d, ks_suspect suspect) {
    const ks_object *pod = suspect.pod;
    if (!pod) return false;
    d->suspect = suspect;
    if (pod == d->object) return true;
    bool is_former = pod->removed && pod->status.phase.size == 0;
    ks_pass_through(q, d, pod,
                    is_former ? ks_failed("Deleted", ks_text_of("Only its events remain"))
                              : ks_judge(q->context, pod, KS_DEFAULT_RULES));
    return true;
}

bool ks_blame_condition(ks_diagnosis *d, ks_cause cause, const ks_condition *condition) {
    d->suspect.blame = (ks_blame){cause, .since = d->object->meta.created};
    if (condition) {
        d->suspect.blame.detail = condition->message;
        d->suspect.blame.since = ks_first(condition->changed, d->object->meta.created);
    }
    return true;
}

bool ks_blame_event(ks_diagnosis *d, ks_cause cause, const ks_object *event) {
    ks_blame blame = {cause, event->event.message, .since = ks_event_first_time(event)};
    d->suspect = (ks_suspect){.event = event, .blame = blame};
    return true;
}

bool ks_blame_pods(const ks_inquiry *q, ks_diagnosis *d, const ks_object *owner) {
    ks_need_events_of_starting(q, owner);
    return ks_blame_suspect(q, d, ks_commonest_suspect(q, owner, NULL, NULL));
}

ks_cause ks_cause_of_refusal(ks_text message) {
    /* What precedes these words only names the pod, and a pod may be called anything. */
    ks_text why = ks_either(ks_after(message, "is forbidden:"), message);
    bool is_quota = ks_mentions(why, "quota") || ks_mentions(why, "Quota");
    return is_quota ? KS_CAUSE_QUOTA_EXCEEDED : KS_CAUSE_ADMISSION_DENIED;
}

bool ks_blame_refusal(const ks_inquiry *q, ks_diagnosis *d, const ks_object *owner,
                      int64_t wanted) {
    ks_pod_counts pods = ks_count_pods(q, owner);
    if ((int64_t)pods.unfinished >= wanted) return false;
    const ks_condition *failure = ks_holds(owner, "ReplicaFailure");
    if (failure) return ks_blame_condition(d, ks_cause_of_refusal(failure->message), failure);
    const ks_object *event = ks_newest_event(ks_events_of(q, owner), "FailedCreate");
    if (!event || (pods.all && !ks_above(ks_event_time(event), pods.newest_created))) return false;
    return ks_blame_event(d, ks_cause_of_refusal(event->event.message), event);
}

static bool is_looping(const ks_inquiry *q, const ks_object *pod, const void *unused) {
    (void)unused;
    return !pod->meta.deleting && ks_looping_container(q->context, pod);
}

bool ks_blame_restarts(const ks_inquiry *q, ks_diagnosis *d, const ks_object *owner) {
    if (!ks_blame_suspect(q, d, ks_commonest_suspect(q, owner, is_looping, NULL))) return false;
    ks_text name = d->suspect.pod->meta.name;
    d->verdict = ks_in_progress("PodRestarting",
                                ks_format(q->context->arena, "Pod %t keeps restarting", name));
    if (owner != d->object) ks_pass_through(q, d, owner, d->verdict);
    return true;
}

bool ks_doubt_own_pods(const ks_inquiry *q, ks_diagnosis *d) {
    ks_need_owned(q);
    return ks_blame_restarts(q, d, d->object);
}
