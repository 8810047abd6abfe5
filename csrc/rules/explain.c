#include "rules/explain.h"

#include "model/kind.h"
#include "model/lookup.h"
#include "rules/kinds.h"
#include "rules/restart.h"
#include "rules/revision.h"

/* Bounds the recursion. Real chains of owners have three or four links. */
enum { DEEPEST_OWNERSHIP = 32 };

enum { WORKLOADS = KS_DEPLOYMENT | KS_REPLICA_SET | KS_STATEFUL_SET | KS_DAEMON_SET | KS_JOB };

typedef struct inquiry {
    ks_context *context;
    ks_family family;
    const ks_object *subject;
    const struct inquiry *above; /* the inquiry into the subject's owner */
} inquiry;

static ks_objects children(const inquiry *q, const ks_object *owner, ks_readers kinds) {
    return ks_children_of(q->context->arena, q->family, owner, kinds);
}

static ks_objects unfinished(const inquiry *q, ks_objects pods) {
    ks_objects kept = {0};
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        if (!ks_pod_finished(pod) && !pod->removed) ks_objects_add(q->context->arena, &kept, pod);
    }
    return kept;
}

/* Puts an object on top of the chain. */
static void pass_through(const inquiry *q, ks_diagnosis *d, const ks_object *object, ks_text reason,
                         ks_text message) {
    ks_chain *link = ks_allocate(q->context->arena, sizeof *link);
    *link = (ks_chain){object, reason, message, d->chain};
    d->chain = link;
}

static void pass_through_judged(const inquiry *q, ks_diagnosis *d, const ks_object *object,
                                ks_reader kind) {
    ks_verdict verdict = ks_judge_as(q->context, object, kind, KS_DEFAULT_RULES);
    pass_through(q, d, object, verdict.reason, verdict.message);
}

/* Each blame_* says whether it found a cause. */

static bool blame_pod(const inquiry *q, ks_diagnosis *d, ks_suspect suspect) {
    if (!suspect.pod) return false;
    d->suspect = suspect;
    if (suspect.pod == d->object) return true;
    if (suspect.pod->removed && suspect.pod->status.phase.size == 0) {
        pass_through(q, d, suspect.pod, ks_text_of("Deleted"),
                     ks_text_of("Only its events remain"));
    } else {
        pass_through_judged(q, d, suspect.pod, KS_POD);
    }
    return true;
}

static bool blame_commonest(const inquiry *q, ks_diagnosis *d, ks_objects pods) {
    return blame_pod(q, d, ks_commonest_suspect(q->context, q->family, pods));
}

static bool blame_condition(ks_diagnosis *d, ks_cause cause, const ks_condition *condition) {
    d->suspect.blame = (ks_blame){cause, .since = d->object->meta.created};
    if (condition) {
        d->suspect.blame.detail = condition->message;
        d->suspect.blame.since = ks_first(condition->changed, d->object->meta.created);
    }
    return true;
}

static bool blame_event(ks_diagnosis *d, ks_cause cause, const ks_object *event) {
    ks_int since = ks_event_first_time(event);
    d->suspect =
        (ks_suspect){.event = event, .blame = {cause, event->event.message, .since = since}};
    return true;
}

static ks_cause cause_of_refusal(ks_text message) {
    /* What precedes these words only names the pod, and a pod may be called anything. */
    ks_text why = ks_either(ks_after(message, "is forbidden:"), message);
    bool is_quota = ks_mentions(why, "quota") || ks_mentions(why, "Quota");
    return is_quota ? KS_CAUSE_QUOTA_EXCEEDED : KS_CAUSE_ADMISSION_DENIED;
}

/* Pods that the API server refused do not exist, so only their owner can tell. */
static bool blame_refusal(const inquiry *q, ks_diagnosis *d, const ks_object *owner,
                          ks_objects pods, int64_t wanted) {
    if ((int64_t)unfinished(q, pods).count >= wanted) return false;
    const ks_condition *failure = ks_holds(owner, "ReplicaFailure");
    if (failure) return blame_condition(d, cause_of_refusal(failure->message), failure);
    const ks_object *event = ks_newest_event(q->family, owner, "FailedCreate");
    if (!event) return false;
    for (size_t i = 0; i < pods.count; i++) {
        if (!ks_above(ks_event_time(event), pods.items[i]->meta.created)) return false;
    }
    return blame_event(d, cause_of_refusal(event->event.message), event);
}

static int64_t pods_wanted_by_job(const ks_object *job) {
    int64_t parallelism = ks_or(job->spec.parallelism, 1);
    int64_t succeeded = ks_or(job->status.succeeded, 0);
    if (!ks_has(job->spec.completions)) return succeeded > 0 ? 0 : parallelism;
    int64_t left = ks_or(job->spec.completions, 0) - succeeded;
    return left < parallelism ? left : parallelism;
}

static bool blame_job(const inquiry *q, ks_diagnosis *d) {
    const ks_object *job = d->object;
    ks_objects pods = children(q, job, KS_POD);
    const ks_condition *gave_up = ks_job_failure(job);
    if (job->spec.suspend && !ks_job_outcome(job)) {
        return blame_condition(d, KS_CAUSE_SUSPENDED, ks_holds(job, "Suspended"));
    }
    if (gave_up && ks_is(gave_up->reason, "DeadlineExceeded")) {
        /* At its deadline a Job deletes its unfinished pods. */
        ks_objects suspects =
            pods.count ? pods : ks_former_pods_of(q->context->arena, q->family, job);
        if (blame_pod(q, d, ks_never_started(q->context, q->family, suspects))) return true;
        /* If it never had a pod, the refusal is evidence of where the time went. */
        if (suspects.count == 0) d->suspect.event = ks_newest_event(q->family, job, "FailedCreate");
        return blame_condition(d, KS_CAUSE_DEADLINE_EXCEEDED, gave_up);
    }
    if (gave_up) {
        return blame_pod(q, d, ks_last_to_fail(q->context, q->family, job, pods)) ||
               (d->verdict.status == KS_FAILED && blame_condition(d, KS_CAUSE_UNKNOWN, gave_up));
    }
    /* It has succeeded, and only waits for its last pods to stop. */
    if (ks_holds(job, "SuccessCriteriaMet")) return false;
    if (blame_refusal(q, d, job, pods, pods_wanted_by_job(job))) return true;
    ks_objects running = unfinished(q, pods);
    if (running.count) return blame_commonest(q, d, running);
    return blame_pod(q, d, ks_last_to_fail(q->context, q->family, job, pods));
}

static bool blame_replica_set(const inquiry *q, ks_diagnosis *d, const ks_object *set) {
    ks_objects pods = children(q, set, KS_POD);
    int64_t wanted = ks_wanted_replicas(set);
    /* Scaled to zero, it only waits for its pods to go, whatever ails them. */
    if (wanted <= 0) return false;
    return blame_refusal(q, d, set, pods, wanted) || blame_commonest(q, d, unfinished(q, pods));
}

static bool blame_missing_replica_set(ks_diagnosis *d) {
    const ks_condition *failure = ks_condition_of(d->object, "Progressing", "False");
    if (!failure || !ks_is(failure->reason, "ReplicaSetCreateError")) return false;
    return blame_condition(d, cause_of_refusal(failure->message), failure);
}

static bool blame_deployment(const inquiry *q, ks_diagnosis *d) {
    const ks_object *deployment = d->object;
    ks_objects sets = children(q, deployment, KS_REPLICA_SET);
    const ks_object *newest = ks_newest_replica_set(deployment, sets);
    const ks_condition *deadline =
        d->verdict.status == KS_FAILED ? ks_missed_deadline(deployment) : NULL;
    if (deadline && ((sets.count && !newest) || ks_is_stale_deadline(deadline, newest))) {
        deadline = NULL;
        d->verdict = ks_judge_rollout(q->context, deployment);
        if (d->verdict.status == KS_CURRENT) {
            d->verdict =
                ks_in_progress("ReplicaSetNotAvailable", ks_text_of("ReplicaSet not Available"));
        }
    }
    d->verdict.final |= deadline != NULL;

    if (deployment->spec.paused) {
        return blame_condition(d, KS_CAUSE_SUSPENDED,
                               ks_condition_of(deployment, "Progressing", "Unknown"));
    }
    if (blame_missing_replica_set(d)) return true;
    if (newest && blame_replica_set(q, d, newest)) {
        pass_through_judged(q, d, newest, KS_REPLICA_SET);
        return true;
    }
    /* The controller copies its ReplicaSet's failure, which serves when that cannot be read. */
    if (sets.count == 0 && blame_refusal(q, d, deployment, sets, ks_wanted_replicas(deployment))) {
        return true;
    }
    return deadline && blame_condition(d, KS_CAUSE_PROGRESS_DEADLINE, deadline);
}

static bool blame_set(const inquiry *q, ks_diagnosis *d, int64_t wanted) {
    ks_objects pods = children(q, d->object, KS_POD), current = {0}, outdated = {0};
    if (blame_refusal(q, d, d->object, pods, wanted)) return true;
    ks_split_by_revision(q->context->arena, d->object, unfinished(q, pods), &current, &outdated);
    if (blame_commonest(q, d, current)) return true;
    d->outdated = blame_commonest(q, d, outdated);
    d->blocks_rollout = ks_rollout_blocker(d->object, outdated, d->suspect.pod);
    return d->outdated;
}

static bool blame_claim(const inquiry *q, ks_diagnosis *d) {
    const ks_object *event = ks_newest_event(q->family, d->object, NULL);
    return ks_in_phase(d->object, "Pending") && event &&
           ks_is(event->event.reason, "WaitForFirstConsumer") &&
           blame_event(d, KS_CAUSE_UNCLAIMED, event);
}

/* NOLINTBEGIN(misc-no-recursion): it follows ownership, and `follow` bounds it. */
static ks_diagnosis diagnose(const inquiry *q, ks_verdict verdict);

static ks_diagnosis diagnose_child(const inquiry *q, const ks_object *child) {
    const inquiry deeper = {q->context, q->family, child, q};
    return diagnose(&deeper, ks_judge(q->context, child, KS_DEFAULT_RULES));
}

/* Ownership may run in a circle, or part and join again. No link is followed twice. */
static bool follow(const inquiry *q, ks_link *link) {
    if (link->kind & (KS_POD | KS_EVENT) || link->was_visited) return false;
    for (int depth = 0; q; q = q->above, depth++) {
        if (depth == DEEPEST_OWNERSHIP) return false;
        if (ks_same(q->subject->meta.uid, link->object->meta.uid)) return false;
    }
    link->was_visited = true;
    return true;
}

/* A known cause before Unknown, then the worse status, then the newer object. */
static bool is_more_telling(const ks_diagnosis *a, const ks_diagnosis *b) {
    int lead =
        (b->suspect.blame.cause == KS_CAUSE_UNKNOWN) - (a->suspect.blame.cause == KS_CAUSE_UNKNOWN);
    if (lead == 0) lead = (int)a->verdict.status - (int)b->verdict.status;
    return lead ? lead > 0 : ks_is_newer(a->object, b->object);
}

static bool blame_owned(const inquiry *q, ks_diagnosis *d) {
    const ks_object *owner = d->object;
    ks_objects pods = children(q, owner, KS_POD);
    /* Only an owner that creates pods itself, and says how many, can be short of them. */
    bool delegates = pods.count == 0 && children(q, owner, WORKLOADS | KS_CUSTOM).count;
    if (blame_refusal(q, d, owner, pods, delegates ? 0 : ks_or(owner->spec.replicas, 0))) {
        return true;
    }
    if (blame_commonest(q, d, unfinished(q, pods))) return true;

    ks_family links = ks_links_of(q->family, owner);
    ks_diagnosis best = {0};
    for (size_t i = 0; i < links.count; i++) {
        if (!follow(q, &links.items[i])) continue;
        ks_diagnosis child = diagnose_child(q, links.items[i].object);
        /* An unclaimed volume is a symptom here, and policies accept it as done. */
        ks_cause cause = child.suspect.blame.cause;
        if (!cause || cause == KS_CAUSE_UNCLAIMED) continue;
        if (!best.object || is_more_telling(&child, &best)) best = child;
    }
    d->suspect = best.suspect;
    d->outdated = best.outdated;
    d->blocks_rollout = best.blocks_rollout;
    d->chain = best.chain;
    return best.object != NULL;
}

static bool find_cause(const inquiry *q, ks_diagnosis *d, ks_reader kind) {
    const ks_object *object = d->object;
    switch (kind) {
    case KS_POD:
        return blame_pod(q, d, ks_examine_pod(q->context, q->family, object, object->removed));
    case KS_JOB: return blame_job(q, d);
    case KS_DEPLOYMENT: return blame_deployment(q, d);
    case KS_REPLICA_SET: return blame_replica_set(q, d, object);
    case KS_STATEFUL_SET: return blame_set(q, d, ks_wanted_replicas(object));
    case KS_DAEMON_SET: return blame_set(q, d, ks_or(object->status.nodes_desired, 0));
    case KS_CLAIM: return blame_claim(q, d);
    default: return blame_owned(q, d);
    }
}

/* A controller counts a pod as ready whenever it is asked between two crashes. */
static bool blame_loop(const inquiry *q, ks_diagnosis *d, const ks_object *owner) {
    ks_objects pods = unfinished(q, children(q, owner, KS_POD)), looping = {0};
    for (size_t i = 0; i < pods.count; i++) {
        if (ks_looping_container(q->context, pods.items[i])) {
            ks_objects_add(q->context->arena, &looping, pods.items[i]);
        }
    }
    if (!blame_commonest(q, d, looping)) return false;
    d->verdict =
        ks_in_progress("PodRestarting", ks_format(q->context->arena, "Pod %t keeps restarting",
                                                  d->suspect.pod->meta.name));
    if (owner != d->object) pass_through(q, d, owner, d->verdict.reason, d->verdict.message);
    return true;
}

/* Overturns the verdict of an object that only looks well. */
static bool find_hidden_cause(const inquiry *q, ks_diagnosis *d, ks_reader kind) {
    const ks_object *object = d->object, *newest;
    switch (kind) {
    case KS_POD:
        if (!ks_pod_finished(object) || !find_cause(q, d, kind)) return false;
        d->verdict = ks_stopped_pod();
        return true;
    case KS_DEPLOYMENT:
        newest = ks_newest_replica_set(object, children(q, object, KS_REPLICA_SET));
        return newest && blame_loop(q, d, newest);
    case KS_REPLICA_SET:
    case KS_STATEFUL_SET:
    case KS_DAEMON_SET: return blame_loop(q, d, object);
    /* A custom resource on the way down is Current even if it merely reports nothing. */
    case KS_CUSTOM: return q->above && find_cause(q, d, kind);
    default: return false;
    }
}

static const ks_diagnosis *diagnose_last_job(const inquiry *q, const ks_object *cron_job) {
    const ks_object *newest = ks_newest_of(children(q, cron_job, KS_JOB));
    if (!newest) return NULL;
    ks_diagnosis *last = ks_allocate(q->context->arena, sizeof *last);
    *last = diagnose_child(q, newest);
    return last->verdict.problem.size ? NULL : last;
}

static ks_diagnosis diagnose(const inquiry *q, ks_verdict verdict) {
    const ks_object *object = q->subject;
    ks_diagnosis d = {.object = object, .verdict = verdict};
    if (verdict.problem.size) return d;
    ks_reader kind = ks_kind_of(object);
    if (kind == KS_CRON_JOB) d.last_job = diagnose_last_job(q, object);
    /* Until the controller has seen this spec, all that is wrong belongs to the previous one. */
    if (ks_is(verdict.reason, KS_GENERATION_NOT_OBSERVED)) return d;

    if (!(verdict.status == KS_CURRENT ? find_hidden_cause : find_cause)(q, &d, kind)) {
        if (d.verdict.status != KS_FAILED) return d;
        blame_condition(&d, KS_CAUSE_UNKNOWN, ks_holds(object, "Stalled"));
        d.suspect.blame.detail = d.verdict.condition_message;
    }
    const ks_condition *gave_up = kind == KS_JOB ? ks_job_failure(object) : NULL;
    if (gave_up && gave_up->reason.size) {
        pass_through(q, &d, object, gave_up->reason, gave_up->message);
    } else {
        pass_through(q, &d, object, d.verdict.reason, d.verdict.message);
    }
    return d;
}
/* NOLINTEND(misc-no-recursion) */

ks_diagnosis ks_explain(ks_context *context, ks_family family, const ks_object *object,
                        ks_health health) {
    const inquiry q = {context, family, object, NULL};
    if (!ks_script_decides(object, health)) {
        return diagnose(&q, ks_judge(context, object, KS_DEFAULT_RULES));
    }
    ks_diagnosis d = {.object = object, .verdict = ks_script_verdict(health)};
    if (!ks_is(health.status, "Suspended")) return diagnose(&q, d.verdict);
    d.suspect.blame = (ks_blame){KS_CAUSE_SUSPENDED, health.message, .since = object->meta.created};
    pass_through(&q, &d, object, health.status, health.message);
    return d;
}
