#include "explain/blame.h"

#include "model/event.h"
#include "model/lookup.h"
#include "rules/restart.h"

bool ks_blame_finding(const ks_query *q, ks_diagnosis *d, ks_finding finding) {
    const ks_object *pod = finding.pod;
    if (!pod) return false;
    d->finding = finding;
    if (pod == d->object) return true;
    bool is_former = pod->removed && pod->status.phase.size == 0;
    ks_add_to_chain(q, d, pod,
                    is_former ? ks_failed("Deleted", ks_text_of("Only its events remain"))
                              : ks_judge(q->context, pod, KS_DEFAULT_RULES));
    return true;
}

bool ks_blame_condition(ks_diagnosis *d, ks_cause cause, const ks_condition *condition) {
    d->finding.blame = (ks_blame){cause, .since = d->object->meta.created};
    if (condition) {
        d->finding.blame.detail = condition->message;
        d->finding.blame.since = condition->changed;
    }
    return true;
}

bool ks_blame_event(ks_diagnosis *d, ks_cause cause, const ks_object *event) {
    ks_blame blame = {cause, event->message, .since = ks_event_first_time(event)};
    d->finding = (ks_finding){.event = event, .blame = blame};
    return true;
}

bool ks_blame_setting(ks_diagnosis *d, const char *reason, ks_text message) {
    d->verdict = ks_in_progress(reason, message);
    d->finding.blame = (ks_blame){KS_CAUSE_CONFIG_ERROR, message, .since = d->object->meta.created};
    return true;
}

bool ks_blame_pods(const ks_query *q, ks_diagnosis *d, const ks_object *owner) {
    if (ks_blame_finding(q, d, ks_commonest_finding(q, owner, NULL))) return true;
    ks_await_pods(q, d, owner, KS_STARTING_PODS);
    ks_await_pods(q, d, owner, KS_LEAVING_PODS);
    return false;
}

void ks_await_pods(const ks_query *q, ks_diagnosis *d, const ks_object *owner,
                   ks_child_group group) {
    const ks_object *pod = d->awaited.what.size ? NULL : ks_newest_pod_in(q, owner, group);
    if (pod) d->awaited = ks_awaited_in_pod(q, pod);
}

/* The endpoint controllers, policy engines and DNS controllers write of things that no provisioner
 * needs. */
static bool is_by_bystander(ks_text reason) {
    return ks_mentions(reason, "Endpoint") || ks_mentions(reason, "TopologyAware") ||
           ks_is_among(reason, "PolicyViolation PolicyError RecordError");
}

const ks_object *ks_provisioning_failure(ks_objects events, const char *success) {
    const ks_object *newest = NULL, *recovery = ks_newest_event(events, success);
    for (size_t i = 0; i < events.count; i++) {
        const ks_event *event = ks_event_of(events.items[i]);
        bool is_failure = ks_is(event->type, "Warning") || ks_mentions(event->reason, "Fail");
        if (is_failure && !is_by_bystander(event->reason))
            newest = ks_newer_event(newest, events.items[i]);
    }
    return newest && recovery && ks_newer_event(newest, recovery) == recovery ? NULL : newest;
}

ks_cause ks_cause_of_refusal(ks_text message) {
    /* What precedes these words only names the pod, and a pod may be called anything. */
    ks_text why = ks_either(ks_after(message, "is forbidden:"), message);
    static const char *const phrases[] = {"exceeded quota", "failed quota",
                                          "status unknown for quota", "insufficient quota"};
    bool is_quota = false;
    for (size_t i = 0; i < KS_COUNT(phrases); i++) is_quota |= ks_mentions(why, phrases[i]);
    /* A webhook or a policy may say anything. */
    bool is_denial =
        ks_mentions(message, "denied the request") || ks_mentions(message, "denied request");
    return is_quota && !is_denial ? KS_CAUSE_QUOTA_EXCEEDED : KS_CAUSE_ADMISSION_DENIED;
}

bool ks_blame_refusal(const ks_query *q, ks_diagnosis *d, const ks_object *owner, int64_t wanted) {
    ks_pods pods = ks_count_pods(q, owner);
    if ((int64_t)pods.unfinished >= wanted) return false;
    const ks_condition *failure = ks_holds(owner, "ReplicaFailure");
    if (failure) return ks_blame_condition(d, ks_cause_of_refusal(failure->message), failure);
    const ks_object *event = ks_newest_event(ks_events_of(q, owner), "FailedCreate");
    if (!event || (pods.count && !ks_above(ks_event_time(event), pods.newest))) return false;
    return ks_blame_event(d, ks_cause_of_refusal(event->message), event);
}

static bool is_looping(const ks_query *q, const ks_object *pod) {
    return !ks_is_deleting(pod) && ks_looping_container(q->context, pod);
}

void ks_warn_of_restarts(ks_context *context, const ks_object *pod, ks_verdict *verdict) {
    const ks_container_status *c = ks_restarting_container(context, pod);
    if (!c) return;
    const ks_terminated *last = ks_last_exit(c);
    ks_text ending = last ? ks_format(context->arena, ", last after exit code %d%s%t%s",
                                      ks_or(last->exit_code, 0), last->reason.size ? " (" : "",
                                      last->reason, last->reason.size ? ")" : "")
                          : (ks_text){0};
    ks_warn(context->arena, verdict, "Restarting",
            ks_format(context->arena, "Container %t of pod %t has restarted %d times%t", c->name,
                      pod->meta.name, ks_or(c->restarts, 0), ending));
}

void ks_warn_of_run(ks_arena *arena, ks_diagnosis *d, const char *reason, const char *state,
                    const ks_diagnosis *run) {
    const ks_blame *blame = &run->finding.blame;
    ks_text code = ks_has(blame->exit_code)
                       ? ks_format(arena, " (exit code %d)", ks_or(blame->exit_code, 0))
                       : (ks_text){0};
    ks_warn(arena, &d->verdict, reason,
            ks_format(arena, "%t %t %s: %s%t%s%t", run->object->kind, run->object->meta.name, state,
                      ks_cause_name(blame->cause), code, blame->detail.size ? ": " : "",
                      blame->detail));
}

/* A Node can give a ready pod a cause, so those with one are looked at too. */
static const ks_object *newest_restarting(const ks_query *q, const ks_object *owner,
                                          ks_objects troubled) {
    const ks_object *newest = ks_newest_sorted(q, owner, KS_RESTARTING_PODS);
    for (size_t i = 0; i < troubled.count; i++) {
        const ks_object *pod = troubled.items[i];
        bool is_restarting = ks_is_on_node(pod) && !ks_is_deleting(pod) && ks_holds(pod, "Ready") &&
                             ks_restarting_container(q->context, pod);
        if (is_restarting && (!newest || ks_is_newer(pod, newest))) newest = pod;
    }
    return newest;
}

/* It goes by the pods alone, unless one is looping: a Current workload needs no Node or event. */
bool ks_blame_restarts(const ks_query *q, ks_diagnosis *d, const ks_object *owner) {
    ks_sort_pods(q, owner);
    ks_objects troubled = ks_pods_of(q, owner, true);
    bool has_loop = false;
    for (size_t i = 0; i < troubled.count && !has_loop; i++)
        has_loop = is_looping(q, troubled.items[i]);
    if (!has_loop || !ks_blame_finding(q, d, ks_commonest_finding(q, owner, is_looping))) {
        const ks_object *pod = newest_restarting(q, owner, troubled);
        if (pod) ks_warn_of_restarts(q->context, pod, &d->verdict);
        return false;
    }
    ks_text name = d->finding.pod->meta.name;
    d->verdict = ks_in_progress("PodRestarting",
                                ks_format(q->context->arena, "Pod %t keeps restarting", name));
    if (owner != d->object) ks_add_to_chain(q, d, owner, d->verdict);
    return true;
}

bool ks_verify_own_pods(const ks_query *q, ks_diagnosis *d) {
    ks_need_owned(q);
    return ks_blame_restarts(q, d, d->object);
}
