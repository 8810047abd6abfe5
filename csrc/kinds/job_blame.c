#include "kinds/job_blame.h"

#include "explain/kill.h"
#include "kinds/event.h"
#include "kinds/indexes.h"
#include "model/event.h"
#include "rules/pod_cause.h"
#include "rules/restart.h"

/* FailureTarget=True, which comes first and while pods still run; else Failed=True; else NULL. */
static const ks_condition *failure_of(const ks_object *job) {
    const ks_condition *target = ks_holds(job, "FailureTarget");
    return target ? target : ks_holds(job, "Failed");
}

static ks_int failure_time(const ks_object *pod) {
    ks_int latest = {0};
    const ks_container_status *container;
    for (size_t i = 0; (container = ks_container_at(pod, i)) != NULL; i++) {
        if (ks_last_exit(container)) latest = ks_max(latest, ks_last_exit(container)->finished);
    }
    return ks_first(latest, pod->meta.created);
}

/* A Job that gives up stops its other pods. They fail last, but are not the reason. */
typedef enum { STOPPED_BY_THE_JOB, NEVER_FAILED, FAILED_BY_ITSELF } failure_role;

static failure_role role_of(const ks_finding *finding, const ks_condition *gave_up) {
    const ks_object *pod = finding->pod;
    ks_cause cause = finding->blame.cause;
    if (!ks_pod_finished(pod))
        return ks_has(finding->blame.exit_code) ? FAILED_BY_ITSELF : NEVER_FAILED;
    if (ks_in_phase(pod, "Succeeded")) return NEVER_FAILED;
    bool has_run =
        ks_any_has_run(pod->status.containers) || ks_any_has_run(pod->status.init_containers);
    if (ks_is_deleting(pod) && !has_run &&
        ks_fault_of(&finding->blame) != KS_FAULT_INFRASTRUCTURE) {
        return cause == KS_CAUSE_UNKNOWN ? STOPPED_BY_THE_JOB : NEVER_FAILED;
    }
    bool looks_stopped = cause == KS_CAUSE_APP_ERROR || cause == KS_CAUSE_UNKNOWN;
    bool ended_after =
        gave_up && ks_has(gave_up->changed) && !ks_above(gave_up->changed, failure_time(pod));
    return looks_stopped && ended_after && ks_is_deleting(pod) ? STOPPED_BY_THE_JOB
                                                               : FAILED_BY_ITSELF;
}

static bool failed_later(const ks_object *a, const ks_object *b) {
    ks_int a_time = failure_time(a), b_time = failure_time(b);
    return ks_above(a_time, b_time) || (!ks_above(b_time, a_time) && ks_is_newer(a, b));
}

/* Above zero if `a` is the likelier reason for the Job's failure. */
static int lead_of(const ks_finding *a, const ks_finding *b, const ks_condition *gave_up) {
    int lead = (int)role_of(a, gave_up) - (int)role_of(b, gave_up);
    /* Every failed index fails the Job, and a retry for one's eviction would rerun another's bug.
     */
    if (lead == 0 && gave_up && ks_has(ks_completion_index(a->pod))) {
        lead = (int)ks_fault_of(&b->blame) - (int)ks_fault_of(&a->blame);
    }
    return lead ? lead : failed_later(a->pod, b->pod);
}

static ks_finding last_to_fail(const ks_query *q, ks_objects pods, const ks_condition *gave_up) {
    ks_finding best = {0};
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        /* While the Job goes on, a pod that has not ended has not failed. */
        if (!gave_up && !ks_pod_finished(pod)) continue;
        if (ks_in_phase(pod, "Succeeded") && !ks_was_stopped(q->context, pod)) continue;
        ks_finding finding = ks_finding_of(q, pod, true);
        if (finding.pod && (!best.pod || lead_of(&finding, &best, gave_up) > 0)) best = finding;
    }
    return best;
}

ks_finding ks_last_to_fail(const ks_query *q, const ks_object *job, ks_objects pods) {
    const ks_condition *gave_up = failure_of(job);
    if (gave_up) pods = ks_pods_of_failed_indexes(q->context->arena, job->own, pods);
    return last_to_fail(q, pods, gave_up);
}

ks_finding ks_last_failed_pod(const ks_query *q, ks_objects pods) {
    return last_to_fail(q, pods, NULL);
}

/* A pod that was still held up before its work began when the Job's deadline came. */
static ks_finding never_started(const ks_query *q, ks_objects pods) {
    const ks_object *newest = ks_newest_of(pods);
    ks_finding best = {0};
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        /* An attempt that ended and was replaced is not what used up the time. */
        bool was_replaced = ks_pod_finished(pod) && pod != newest;
        if (was_replaced || ks_any_has_run(pod->status.containers)) continue;
        ks_finding finding = ks_finding_of(q, pod, true);
        /* An init container's exit in a pod that is being deleted is the deadline's doing. */
        bool was_stopped = finding.blame.cause == KS_CAUSE_APP_ERROR && ks_is_deleting(pod);
        if (!finding.pod || finding.blame.cause == KS_CAUSE_UNKNOWN || was_stopped) continue;
        if (!best.pod || ks_is_newer(pod, best.pod)) best = finding;
    }
    return best;
}

ks_objects ks_former_pods(const ks_query *q, const ks_object *job, ks_objects pods) {
    ks_arena *arena = q->context->arena;
    ks_objects events = ks_events_of(q, job), former = {0};
    ks_texts present = {0};
    for (size_t i = 0; i < pods.count; i++) ks_texts_add(arena, &present, pods.items[i]->meta.name);
    ks_texts_sort(present);
    for (size_t i = 0; i < events.count; i++) {
        ks_text name = ks_created_pod(events.items[i]);
        if (name.size == 0 || ks_texts_have(present, name)) continue;
        ks_need_events(arena, q->needs, ks_namespace_of(q), "involvedObject.name", name);
        ks_objects own = ks_events_under(q, ks_pod_name_key(arena, job->meta.namespace, name));
        ks_object *pod = ks_allocate(arena, sizeof *pod);
        *pod = (ks_object){.meta = {name, .namespace = job->meta.namespace},
                           .type = &ks_pod_kind,
                           .removed = true};
        if (own.count) pod->meta.uid = own.items[0]->involved->uid;
        pod->meta.created = ks_event_time(events.items[i]);
        ks_objects_add(arena, &former, pod);
    }
    return former;
}

/* A pod whose node was lost before the deadline could not have finished. */
static ks_finding on_lost_node(const ks_query *q, ks_objects pods, ks_int deadline) {
    for (size_t i = 0; i < pods.count; i++) {
        if (ks_pod_finished(pods.items[i])) continue;
        ks_finding finding = ks_finding_of(q, pods.items[i], true);
        if (finding.blame.cause == KS_CAUSE_NODE_LOST && ks_above(deadline, finding.blame.since))
            return finding;
    }
    return (ks_finding){0};
}

ks_finding ks_pod_behind_deadline(const ks_query *q, const ks_object *job, ks_objects pods) {
    ks_finding lost = on_lost_node(q, pods, failure_of(job)->changed);
    return lost.pod ? lost : never_started(q, pods);
}

static bool blame_deadline(const ks_query *q, ks_diagnosis *d) {
    ks_objects pods = ks_pods_of(q, d->object, false);
    if (ks_blame_finding(q, d, on_lost_node(q, pods, d->decided->changed))) return true;
    ks_objects former = ks_former_pods(q, d->object, pods);
    bool has_had_pods = pods.count || former.count;
    for (size_t i = 0; i < former.count; i++) {
        if (former.items[i]->meta.uid.size)
            ks_objects_add(q->context->arena, &pods, former.items[i]);
    }
    if (ks_blame_finding(q, d, never_started(q, pods))) return true;
    /* The refusal is then evidence of where the time went. */
    if (!has_had_pods)
        d->finding.event = ks_newest_event(ks_events_of(q, d->object), "FailedCreate");
    return ks_blame_condition(d, KS_CAUSE_DEADLINE_EXCEEDED, d->decided);
}

static ks_finding former_loop(const ks_query *q, const ks_object *job) {
    ks_objects pods = ks_former_pods(q, job, ks_pods_of(q, job, false));
    ks_finding last = {0};
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        ks_event_cause loop = ks_find_restart_loop(ks_events_in_graph(q, pod));
        if (!loop.cause || ks_newer_event(last.event, loop.event) != loop.event) continue;
        ks_blame blame = {loop.cause, loop.event->message, ks_event_container(loop.event),
                          .since = ks_event_first_time(loop.event)};
        last = (ks_finding){pod, loop.event, blame};
    }
    return last;
}

static bool blame_failure(const ks_query *q, ks_diagnosis *d) {
    const ks_object *job = d->object;
    if (ks_blame_finding(q, d, ks_last_to_fail(q, job, ks_pods_of(q, job, false)))) return true;
    if (d->verdict.status != KS_FAILED) return false;
    /* Under restartPolicy OnFailure, the pod that kept failing is one that the Job deleted. */
    if (!ks_blame_finding(q, d, former_loop(q, job)))
        ks_blame_condition(d, KS_CAUSE_UNKNOWN, d->decided);
    ks_cause cause = d->finding.blame.cause;
    if (cause == KS_CAUSE_CRASH_LOOP ||
        (cause == KS_CAUSE_UNKNOWN && ks_newest_event(ks_events_of(q, job), "SuccessfulDelete"))) {
        d->hint = ks_text_of("Run it with restartPolicy Never, which keeps a failed pod: the Job "
                             "deleted this one, and with it the exit code and logs.");
    }
    return true;
}

static int64_t pods_wanted(const ks_job *job) {
    int64_t parallelism = ks_or(job->parallelism, 1);
    int64_t succeeded = ks_or(job->succeeded, 0);
    if (!ks_has(job->completions)) return succeeded > 0 ? 0 : parallelism;
    int64_t left = ks_or(job->completions, 0) - succeeded;
    return left < parallelism ? left : parallelism;
}

bool ks_blame_running(const ks_query *q, ks_diagnosis *d, const ks_object *run) {
    if (ks_blame_pods(q, d, run)) return true;
    ks_await_pods(q, d, run, KS_RESTARTING_PODS);
    ks_await_pods(q, d, run, KS_READY_PODS);
    return false;
}

void ks_blame_job_of_pod(const ks_query *q, ks_diagnosis *d, const ks_object *job) {
    const ks_condition *failure = ks_holds(job, "Failed");
    if (!failure) return;
    ks_sort_pods(q, job);
    ks_objects troubled = ks_pods_of(q, job, true);
    for (size_t i = 0; i < troubled.count; i++) {
        if (ks_in_phase(troubled.items[i], "Failed") && !troubled.items[i]->removed) return;
    }
    ks_arena *arena = q->context->arena;
    d->verdict = ks_failed("JobFailed", ks_format(arena, "Its Job %t has failed", job->meta.name));
    d->root = ks_name_of(job);
    bool is_late = ks_is(failure->reason, "DeadlineExceeded");
    ks_blame_condition(d, is_late ? KS_CAUSE_DEADLINE_EXCEEDED : KS_CAUSE_UNKNOWN, failure);
    ks_add_to_chain(q, d, d->object, d->verdict);
}

bool ks_blame_job(const ks_query *q, ks_diagnosis *d) {
    const ks_object *job = d->object;
    const ks_job *own = job->own;
    const ks_condition *gave_up = d->decided = failure_of(job);
    d->failed_indexes = own->failed_indexes;
    ks_need_owned(q);
    if (own->suspend && !ks_has_ended(job)) {
        return ks_blame_condition(d, KS_CAUSE_SUSPENDED, ks_holds(job, "Suspended"));
    }
    if (gave_up && ks_is(gave_up->reason, "DeadlineExceeded")) return blame_deadline(q, d);
    if (gave_up) return blame_failure(q, d);
    /* It has succeeded, and only waits for its last pods to stop. */
    if (ks_holds(job, "SuccessCriteriaMet")) {
        ks_await_pods(q, d, job, KS_LEAVING_PODS);
        return false;
    }
    if (ks_blame_refusal(q, d, job, pods_wanted(own))) return true;
    if (ks_count_pods(q, job).unfinished) return ks_blame_running(q, d, job);
    ks_sort_pods(q, job);
    return ks_blame_finding(q, d, ks_last_to_fail(q, job, ks_pods_of(q, job, true)));
}
