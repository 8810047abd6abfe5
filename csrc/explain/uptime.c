#include "explain/uptime.h"

#include "explain/kill.h"
#include "explain/liveness.h"
#include "model/event.h"
#include "model/lookup.h"
#include "rules/restart.h"
#include "rules/status.h"

/* A container without a probe is ready as it starts, even if it is about to crash. */
enum { STAYING_UP = 10 };

/* For so long, its events are read for a liveness probe that fails. */
enum { NEW_CONTAINER = 10 * 60 };

/* Bounds for absurd pods. */
enum { MOST_CONTAINERS = 256, LARGEST_DELAY = 1 << 30 };

/* A change that was undone between two readings still shows in this. */
static uint64_t ready_since(const ks_object *object) {
    const ks_condition *ready = ks_holds(object, "Ready");
    return ready ? (uint64_t)ready->changed.biased + 1 : 0;
}

static uint64_t digest_of(const ks_object *pod) {
    uint64_t hash = ks_hash(pod->meta.uid, ks_mix(0, (uint32_t)ready_since(pod)));
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++)
        hash = ks_mix(hash, (uint32_t)ks_or(c->restarts, 0));
    return hash;
}

/* A container that must keep running. */
typedef struct {
    const ks_query *q;
    const ks_object *pod;
    const ks_container_status *status;
    int64_t started; /* by the server's clock, as far as that is known */
    int64_t skew;    /* by which its node's is behind */
} run;

static ks_text describe(const run *r, const char *state) {
    return ks_format(r->q->context->arena, "Container %t of pod %t %s", r->status->name,
                     r->pod->meta.name, state);
}

static void hold(ks_uptime *uptime, const run *r, int64_t from, int64_t seconds, const char *why) {
    if (ks_is_down(uptime)) return;
    uptime->seconds = ks_max(uptime->seconds, ks_int_of(seconds));
    uptime->has_restarted |= ks_last_exit(r->status) && from + seconds > r->q->context->now;
    if (!ks_above(ks_int_of(from + seconds), uptime->until)) return;
    uptime->until = ks_int_of(from + seconds);
    uptime->reason = "JustStarted";
    uptime->message = describe(r, why);
}

/* Failures are over once the probe has run without one, or if they have not killed in the time
 * that it takes. Those that begin long after its first turn are not of its start. */
static bool is_failing(const run *r, const ks_container_probe *probe, const ks_object *failure,
                       int64_t first_turn) {
    int64_t first = ks_or(ks_event_first_time(failure), 0) + r->skew;
    int64_t last = ks_or(ks_event_time(failure), 0) + r->skew;
    int64_t to_kill = ks_seconds_to_kill(probe), to_run = ks_seconds_to_run(probe);
    if (first > first_turn + to_run + KS_LONGEST_PROBATION) return false;
    int64_t quiet = ks_at_most(to_kill, ks_at_least(to_run + 1, KS_LONGEST_PROBATION));
    int64_t end = ks_at_most(last + quiet, ks_at_least(first, first_turn) +
                                               ks_at_least(to_kill, KS_LONGEST_PROBATION));
    return !ks_outlasted(r->q->context, ks_int_of(end), 0);
}

static void add_liveness(ks_uptime *uptime, const run *r, const ks_container *spec) {
    const ks_container_probe *probe = ks_unproven_liveness(spec);
    const ks_condition *ready = spec->startup_probe ? ks_holds(r->pod, "Ready") : NULL;
    /* It is first run once the startup probe has passed. */
    int64_t began = r->started, now = r->q->context->now;
    if (ready && ks_has(ready->changed) && ks_or(ready->changed, 0) + r->skew > began)
        began = ks_or(ready->changed, 0) + r->skew;
    if (!probe || now >= began + NEW_CONTAINER) return;

    ks_objects events = ks_events_of(r->q, r->pod);
    const ks_object *failure = ks_liveness_failure(r->status, events);
    /* Times from a node whose clock is far ahead say nothing of the present. */
    bool is_dated = began <= now + KS_LONGEST_PROBATION;
    int64_t delay =
        ks_at_most(ks_or(probe->initial_delay, 0), LARGEST_DELAY) - (began - r->started);
    delay = ks_at_least(delay, 0);
    /* One that is being killed stays ready for as long as it takes to stop. */
    const ks_object *kill = ks_kill_of_run(r->status, events);
    if (kill && !failure) failure = kill;
    if (failure && is_dated && (kill || is_failing(r, probe, failure, began + delay))) {
        ks_blame blame = {KS_CAUSE_PROBE_FAILED, failure->message, r->status->name,
                          .since = ks_max(ks_event_first_time(failure), ks_int_of(r->started))};
        uptime->failing = (ks_finding){r->pod, failure, blame};
    }
    /* Without events, only a kill would tell. An event takes a moment to be written. */
    bool would_tell = is_dated && ks_are_events_listed(r->q) && !ks_is_rate_limited(events);
    int64_t turn =
        delay + 1 + (would_tell ? ks_seconds_to_run(probe) : ks_seconds_to_kill(probe) + 1);
    hold(uptime, r, began, ks_at_most(turn, KS_LONGEST_PROBATION),
         "has yet to be tried by its liveness probe");
}

static void add_run(ks_uptime *uptime, run r, const ks_container *spec, ks_int earliest) {
    const ks_running *running = r.status->state.running;
    if (!running && ks_last_exit(r.status)) {
        *uptime = (ks_uptime){uptime->runs, uptime->failing, "ContainerExited",
                              .message = describe(&r, "has exited")};
    }
    if (!running || !ks_has(running->started)) return;
    r.started = ks_or(ks_max(running->started, earliest), 0);
    r.skew = r.started - ks_or(running->started, 0);
    if (!spec || !(spec->readiness_probe || spec->startup_probe))
        hold(uptime, &r, r.started, STAYING_UP, "has no probe, and has run for under 10s");
    if (spec) add_liveness(uptime, &r, spec);
}

static void add_pod(const ks_query *q, ks_uptime *uptime, const ks_object *pod) {
    if (ks_pod_finished(pod) || ks_is_deleting(pod) || pod->removed) return;
    uptime->runs += digest_of(pod);
    const ks_node *node = ks_graph_find(q->graph, pod->meta.uid);
    ks_int earliest = ks_max(pod->meta.created, node ? node->seen_starting : (ks_int){0});
    ks_restart_policies policies = ks_restart_policies_of(q->context->arena, pod);
    const ks_container_status *c;
    for (size_t i = 0; i < MOST_CONTAINERS && (c = ks_container_at(pod, i)) != NULL; i++) {
        if (ks_keeps_running(&policies, c, i >= pod->status.containers.count))
            add_run(uptime, (run){q, pod, .status = c}, ks_container_spec(pod, c->name), earliest);
    }
}

ks_uptime ks_uptime_of_pods(const ks_query *q, ks_objects pods) {
    ks_uptime uptime = {0};
    for (size_t i = 0; i < pods.count; i++) add_pod(q, &uptime, pods.items[i]);
    return uptime;
}

static ks_objects long_running_parts(const ks_query *q, bool is_scripted) {
    const ks_kind *kind = q->subject->type;
    bool has_parts = kind->long_running_pods && !(is_scripted && kind->is_custom);
    return has_parts ? kind->long_running_pods(q) : (ks_objects){0};
}

bool ks_is_refused_way_to(const ks_query *q, const ks_kind *kind) {
    for (const ks_kind *const *owned = kind->owns; owned && *owned; owned++) {
        KS_EACH(ks_need, need, q->needs->objects) {
            if (ks_is(need->kind, (*owned)->name) && ks_coverage_of(q, *need) == KS_REFUSED)
                return true;
        }
    }
    return false;
}

bool ks_has_unseen_pods(const ks_query *q, bool is_scripted) {
    const ks_kind *kind = q->subject->type;
    if (q->needs->is_closed_world || !kind->long_running_pods) return false;
    if (!kind->is_custom) {
        ks_need_owned(q);
        return ks_is_refused_way_to(q, kind);
    }
    if (!ks_is_refused_way_to(q, kind)) return false;
    ks_objects parts = long_running_parts(q, is_scripted);
    for (size_t i = 0; i < parts.count; i++) {
        if (ks_is_refused_way_to(q, parts.items[i]->type)) return true;
    }
    return false;
}

/* A workload speaks for its pods. */
static bool is_awaited_itself(const ks_query *q, const ks_object *part) {
    const ks_owner *owner = ks_is_pod(part) ? ks_controller_of(part) : NULL;
    const ks_node *node = owner ? ks_graph_find(q->graph, owner->uid) : NULL;
    return !node || !node->object || !ks_is_long_running(node->object->type);
}

/* An operator may say that it is ready before its pods have started. */
static void await_part(const ks_query *q, ks_uptime *uptime, const ks_object *part) {
    if (ks_judge(q->context, part, KS_DEFAULT_RULES).status == KS_CURRENT) return;
    uptime->runs += ks_hash(part->meta.uid, 0);
    if (ks_is_down(uptime)) return;
    uptime->message =
        ks_format(q->context->arena, "%t %t is not done", part->kind, part->meta.name);
    /* Without its pods, no cause would ever come to hold it back. */
    bool is_unseen = !q->needs->is_closed_world && ks_is_refused_way_to(q, part->type);
    uptime->reason = is_unseen ? "WorkloadNotDone" : "JustStarted";
    uptime->seconds = is_unseen ? (ks_int){0} : ks_int_of(LARGEST_DELAY);
    uptime->until = ks_int_of(q->context->now + LARGEST_DELAY);
}

/* Only what a Current object's diagnosis needs is sure to be in the graph. */
ks_uptime ks_uptime_of(const ks_query *q, bool is_scripted) {
    ks_uptime uptime = {.runs = ready_since(q->subject)};
    if (ks_is_pod(q->subject)) add_pod(q, &uptime, q->subject);
    ks_objects parts = long_running_parts(q, is_scripted);
    for (size_t i = 0; i < parts.count; i++) {
        const ks_object *part = parts.items[i];
        if (ks_is_pod(part)) add_pod(q, &uptime, part);
        if (q->subject->type->is_custom && is_awaited_itself(q, part)) await_part(q, &uptime, part);
    }
    if (!uptime.reason && ks_has_unseen_pods(q, is_scripted)) {
        uptime.reason = "Unverified";
        uptime.message =
            ks_text_of("Its pods may not be listed, and it has been done for under 10s");
        uptime.seconds = ks_int_of(STAYING_UP);
    }
    return uptime;
}
