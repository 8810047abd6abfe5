#include "explain/pod_events.h"

#include "explain/kill.h"
#include "explain/node_loss.h"
#include "explain/startup.h"
#include "model/event.h"
#include "model/lookup.h"
#include "rules/pod_cause.h"
#include "rules/transient.h"

enum { NODE_SILENCE = 5 * 60, SCHEDULER_SILENCE = 60, SLOW_READINESS_GATE = 60 };

static void take(ks_finding *finding, ks_event_cause found) {
    if (!found.cause) return;
    finding->event = found.event;
    finding->blame.cause = found.cause;
    finding->blame.since = ks_troubled_since(finding->pod);
    if (!found.event) return;
    finding->blame.detail = found.event->message;
    finding->blame.is_misconfiguration =
        found.cause == KS_CAUSE_UNSCHEDULABLE && ks_absent_claim(finding->blame.detail).size;
    if (!ks_has(finding->blame.exit_code)) {
        finding->blame.container = ks_event_container(found.event);
    }
    ks_refine_by_detail(&finding->blame);
}

ks_text ks_answer_to_pull(const ks_blame *blame, ks_objects events) {
    bool is_bare = ks_starts_with(blame->detail, ks_text_of("Back-off")) &&
                   !ks_mentions(blame->detail, "ErrImagePull");
    if (blame->detail.size && !is_bare) return blame->detail;
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        ks_text named = ks_event_container(event);
        if (ks_mentions(event->message, "Failed to pull image") &&
            (named.size == 0 || ks_same(named, blame->container)))
            newest = ks_newer_event(newest, event);
    }
    return newest ? newest->message : blame->detail;
}

static void refine_pull(ks_finding *finding, ks_objects events) {
    ks_blame answer = {KS_CAUSE_IMAGE_PULL, .detail = ks_answer_to_pull(&finding->blame, events)};
    ks_refine_by_detail(&answer);
    finding->blame.is_transient |= answer.is_transient;
}

/* For passing a storage limit, the kubelet may evict a pod and leave no other trace. */
static ks_event_cause find_eviction(ks_objects events) {
    const ks_object *event = ks_newest_event(events, "Evicted");
    return event ? (ks_event_cause){KS_CAUSE_EVICTED, event} : (ks_event_cause){0};
}

/* Before the pod runs, only a sidecar can be probed. */
static ks_event_cause find_failing_probe(ks_arena *arena, const ks_object *pod, ks_objects events) {
    bool is_pending = ks_in_phase(pod, "Pending");
    ks_texts ready = {0}, running = {0};
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++) {
        if (c->ready || c->state.running)
            ks_texts_add(arena, c->ready ? &ready : &running, c->name);
    }
    ks_texts_sort(ready);
    ks_texts_sort(running);
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (!ks_is(ks_event_of(event)->reason, "Unhealthy")) continue;
        ks_text name = ks_event_container(event);
        if (is_pending ? ks_texts_have(running, name) : !ks_texts_have(ready, name)) {
            newest = ks_newer_event(newest, event);
        }
    }
    return newest ? (ks_event_cause){KS_CAUSE_PROBE_FAILED, newest} : (ks_event_cause){0};
}

static ks_event_cause find_silence(ks_context *context, const ks_object *pod) {
    ks_int scheduled = ks_scheduled_since(pod);
    bool is_silent = ks_in_phase(pod, "Pending") && pod->spec.node_name.size &&
                     !ks_container_at(pod, 0) && ks_has(scheduled) &&
                     ks_elapsed(context, scheduled, NODE_SILENCE);
    return (ks_event_cause){is_silent ? KS_CAUSE_NODE_SILENT : KS_NO_CAUSE, NULL};
}

/* The scheduler says nothing of a pod whose claim for a device has yet to be made. */
static ks_event_cause find_absent_template(const ks_object *pod, ks_objects events) {
    const ks_object *event = ks_newest_event(events, "FailedResourceClaimCreation");
    bool is_absent =
        event && pod->spec.node_name.size == 0 && ks_mentions(event->message, "not found");
    return is_absent ? (ks_event_cause){KS_CAUSE_UNSCHEDULABLE, event} : (ks_event_cause){0};
}

static ks_event_cause find_startup_cause(ks_context *context, const ks_object *pod,
                                         ks_objects events, bool in_hindsight) {
    ks_event_cause found = ks_find_startup_trouble(pod, events, in_hindsight);
    if (!found.cause) found = find_failing_probe(context->arena, pod, events);
    if (!found.cause) found = find_absent_template(pod, events);
    return found.cause ? found : find_silence(context, pod);
}

/* A scheduler that finds no node says so, and one that is absent says nothing. */
static ks_blame blame_scheduler(ks_context *context, const ks_object *pod) {
    ks_int created = pod->meta.created;
    if (pod->spec.node_name.size || pod->spec.scheduler_name.size == 0 ||
        !ks_in_phase(pod, "Pending") || ks_holds(pod, "PodScheduled") || !ks_has(created) ||
        !ks_elapsed(context, created, SCHEDULER_SILENCE)) {
        return (ks_blame){0};
    }
    const ks_condition *error = ks_condition_of(pod, "PodScheduled", NULL);
    if (error)
        return (ks_blame){KS_CAUSE_UNSCHEDULABLE, error->message, .since = ks_scheduled_since(pod)};
    ks_text detail = ks_format(context->arena, "No scheduler named %t has looked at the pod",
                               pod->spec.scheduler_name);
    return (ks_blame){KS_CAUSE_UNSCHEDULABLE, detail, .since = created,
                      .is_misconfiguration = true};
}

static ks_blame blame_readiness_gate(ks_context *context, const ks_object *pod) {
    const ks_condition *containers = ks_holds(pod, "ContainersReady");
    ks_text gate = containers ? ks_closed_gate(pod) : (ks_text){0};
    if (gate.size == 0 || !ks_has(containers->changed) ||
        !ks_elapsed(context, containers->changed, SLOW_READINESS_GATE)) {
        return (ks_blame){0};
    }
    const ks_condition *own = ks_condition_named(pod, gate);
    ks_text words = own ? ks_either(own->message, own->reason) : ks_text_of("nothing has set it");
    ks_text detail = ks_format(context->arena, "Readiness gate %t is not true%s%t", gate,
                               words.size ? ": " : "", words);
    return (ks_blame){KS_CAUSE_READINESS_GATE, detail, .since = containers->changed};
}

/* Whether the cause says no more than that the pod was ended. */
static bool says_only_that_it_ended(const ks_blame *blame) {
    return blame->cause == KS_CAUSE_UNKNOWN || blame->cause == KS_CAUSE_DEADLINE_EXCEEDED ||
           (blame->cause == KS_CAUSE_NODE_LOST && blame->container.size);
}

ks_finding ks_examine_pod(ks_context *context, const ks_object *pod, ks_objects events,
                          const ks_object *node, bool in_hindsight) {
    ks_blame blame = (in_hindsight ? ks_blame_pod_in_hindsight : ks_blame_pod)(context, pod);
    ks_finding finding = {.pod = pod, .blame = blame};
    bool has_ended = ks_pod_finished(pod);
    if (!has_ended && !(in_hindsight && blame.cause)) {
        /* What a lost node last said of the pod is no longer true. */
        ks_finding loss = ks_find_node_loss(pod, blame, events, node);
        if (loss.pod) return loss;
    }
    bool is_exit = blame.cause == KS_CAUSE_CRASH_LOOP || blame.cause == KS_CAUSE_APP_ERROR;
    bool is_vague = !blame.cause || is_exit || says_only_that_it_ended(&blame);
    ks_event_cause eviction = has_ended && is_vague ? find_eviction(events) : (ks_event_cause){0};
    /* A pod that is shutting down fails its probes as a matter of course. */
    bool is_leaving = ks_is_deleting(pod) && !in_hindsight;

    if (eviction.cause) {
        finding.blame = (ks_blame){0};
        take(&finding, eviction);
    } else if (is_exit) {
        take(&finding, ks_find_kill(pod, blame.container, events));
    } else if (says_only_that_it_ended(&blame)) {
        take(&finding, ks_find_startup_trouble(pod, events, has_ended));
    } else if (!blame.cause && !has_ended && !is_leaving && !ks_holds(pod, "Ready")) {
        take(&finding, find_startup_cause(context, pod, events, in_hindsight));
        if (!finding.blame.cause) finding.blame = blame_readiness_gate(context, pod);
        if (!finding.blame.cause) finding.blame = blame_scheduler(context, pod);
    }
    if (finding.blame.cause == KS_CAUSE_IMAGE_PULL) refine_pull(&finding, events);
    /* A pod without a readiness probe turns unready anew at each restart. */
    if (ks_is_stage_of_crash_loop(finding.blame.cause) && ks_has(finding.blame.exit_code))
        finding.blame.since =
            ks_min(finding.blame.since, ks_start_of_loop(finding.blame.container, events));
    return finding.blame.cause ? finding : (ks_finding){0};
}
