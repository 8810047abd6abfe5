#include "kinds/job_stop.h"

#include "kinds/job_blame.h"
#include "kinds/job_fields.h"
#include "rules/pod_cause.h"

typedef struct {
    int64_t finished, failed;
    int64_t stopped, deleted; /* the second are among the first, and may be counted as failed */
    ks_finding newest;
    int64_t others; /* that were not stopped */
    ks_int last_other;
} tally;

static void count_other(tally *t, const ks_object *pod) {
    t->others++;
    t->last_other = ks_max(t->last_other, pod->meta.created);
}

static void count_stop(tally *t, ks_finding finding) {
    t->stopped++;
    t->deleted += ks_is_deleting(finding.pod) || finding.pod->removed;
    if (!t->newest.pod || ks_is_newer(finding.pod, t->newest.pod)) t->newest = finding;
}

static bool stops_own_pods(const ks_object *job) {
    const ks_condition *met = ks_holds(job, "SuccessCriteriaMet");
    return met && ks_is(met->reason, "SuccessPolicy");
}

/* The API server gives no time to stop to a pod that has ended. */
static bool was_deleted_running(const ks_object *job, const ks_object *pod) {
    return !stops_own_pods(job) && (pod->was_cut_short || ks_or(pod->meta.deletion_grace, 0) > 0);
}

static void count_pod(const ks_query *q, tally *t, const ks_object *job, const ks_object *pod) {
    t->failed += ks_in_phase(pod, "Failed");
    if (!ks_in_phase(pod, "Succeeded") && !pod->was_cut_short) {
        count_other(t, pod);
    } else if (ks_was_stopped(q->context, pod) || ks_was_evicted(q, pod)) {
        ks_finding finding = ks_finding_of(q, pod, true);
        if (finding.pod) count_stop(t, finding);
    } else if (was_deleted_running(job, pod)) {
        ks_text detail = ks_text_of("The pod was deleted while it ran");
        count_stop(t, (ks_finding){pod, .blame = {KS_CAUSE_EVICTED, detail,
                                                  .since = ks_troubled_since(pod)}});
    } else {
        t->finished++;
        count_other(t, pod);
    }
}

/* The kubelet stops only a container that still runs. It stops sidecars at every pod's end. */
static ks_event_cause find_stop(ks_objects events) {
    static const ks_reason_row reasons[] = {{"Evicted", KS_CAUSE_EVICTED},
                                            {"Preempted", KS_CAUSE_PREEMPTED},
                                            {"TaintManagerEviction", KS_CAUSE_NODE_LOST},
                                            {NULL, KS_NO_CAUSE}};
    ks_event_cause stop = {0}, why = {0};
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        ks_cause cause = ks_cause_meant_by(reasons, ks_event_of(event)->reason);
        if (cause && !ks_mentions(event->message, "Cancelling"))
            why = (ks_event_cause){cause, event};
        if (ks_starts_with(event->message, ks_text_of("Stopping container")) &&
            ks_starts_with(event->involved->field_path, ks_text_of("spec.containers")))
            stop = (ks_event_cause){KS_CAUSE_EVICTED, event};
    }
    /* When its sandbox is replaced, a container is stopped and then run again. */
    const ks_object *start = ks_newest_event(events, "Started");
    if (stop.cause && start && ks_above(ks_event_time(start), ks_event_time(stop.event)))
        stop = (ks_event_cause){0};
    return why.cause && (stop.cause || why.cause == KS_CAUSE_EVICTED) ? why : stop;
}

static ks_texts pods_deleted_by(const ks_query *q, const ks_object *job) {
    ks_objects events = ks_events_of(q, job);
    ks_texts names = {0};
    for (size_t i = 0; i < events.count; i++)
        ks_texts_add(q->context->arena, &names,
                     ks_after(events.items[i]->message, "Deleted pod: "));
    ks_texts_sort(names);
    return names;
}

/* A drain deletes the pod that it evicts, and leaves only its events. */
static void count_former_pods(const ks_query *q, tally *t, const ks_object *job, ks_objects pods) {
    ks_objects former = ks_former_pods(q, job, pods);
    ks_texts deleted_by_job = pods_deleted_by(q, job);
    for (size_t i = 0; i < former.count; i++) {
        const ks_object *pod = former.items[i];
        if (ks_texts_have(deleted_by_job, pod->meta.name)) continue;
        ks_event_cause stop = find_stop(ks_events_in_graph(q, pod));
        if (!stop.cause) {
            t->finished++;
            count_other(t, pod);
            continue;
        }
        ks_blame blame = {stop.cause, stop.event->message,
                          .since = ks_event_first_time(stop.event)};
        count_stop(t, (ks_finding){pod, stop.event, blame});
    }
}

/* A pod that has gone may have failed or succeeded. But a Job replaces each that it counts as
 * failed, so its very last is not one of those. */
static bool was_last_stopped(const tally *t, const ks_object *job) {
    const ks_job *own = job->own;
    bool needs_each = ks_has(own->completions) || ks_or(own->parallelism, 1) == 1;
    bool are_all_known = t->stopped + t->others == ks_or(own->succeeded, 0) + ks_or(own->failed, 0);
    return t->newest.pod && needs_each && are_all_known && !stops_own_pods(job) &&
           ks_above(t->newest.pod->meta.created, t->last_other);
}

ks_finding ks_stopped_success(const ks_query *q, const ks_object *job, ks_objects pods) {
    const ks_job *own = job->own;
    int64_t successes = ks_or(own->succeeded, 0);
    tally t = {0};
    for (size_t i = 0; i < pods.count; i++) count_pod(q, &t, job, pods.items[i]);
    if (successes > t.finished + t.stopped) count_former_pods(q, &t, job, pods);
    if (was_last_stopped(&t, job)) return t.newest;
    bool may_all_be_failures =
        t.stopped == t.deleted && t.deleted <= ks_or(own->failed, 0) - t.failed;
    return successes > t.finished && !may_all_be_failures ? t.newest : (ks_finding){0};
}
