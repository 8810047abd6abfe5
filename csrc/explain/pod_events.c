#include "explain/pod_events.h"

#include "explain/kill.h"
#include "explain/startup.h"
#include "model/event.h"
#include "model/lookup.h"
#include "rules/pod_cause.h"
#include "rules/restart.h"

enum { NODE_SILENCE = 5 * 60 };

static void take(ks_suspect *suspect, ks_finding finding) {
    if (!finding.cause) return;
    suspect->event = finding.event;
    suspect->blame.cause = finding.cause;
    suspect->blame.since = ks_troubled_since(suspect->pod);
    if (!finding.event) return;
    suspect->blame.detail = finding.event->event.message;
    if (!ks_has(suspect->blame.exit_code)) {
        suspect->blame.container = ks_event_container(finding.event);
    }
}

/* For passing a storage limit, the kubelet may evict a pod and leave no other trace. */
static ks_finding find_eviction(ks_objects events) {
    const ks_object *event = ks_newest_event(events, "Evicted");
    return event ? (ks_finding){KS_CAUSE_EVICTED, event} : (ks_finding){0};
}

/* Before the pod runs, only a sidecar can be probed. */
static ks_finding find_failing_probe(ks_arena *arena, const ks_object *pod, ks_objects events) {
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
        if (!ks_is(event->event.reason, "Unhealthy")) continue;
        ks_text name = ks_event_container(event);
        if (is_pending ? ks_texts_have(running, name) : !ks_texts_have(ready, name)) {
            newest = ks_newer_event(newest, event);
        }
    }
    return newest ? (ks_finding){KS_CAUSE_PROBE_FAILED, newest} : (ks_finding){0};
}

static ks_finding find_silence(ks_context *context, const ks_object *pod) {
    ks_int scheduled = ks_scheduled_since(pod);
    bool is_silent = ks_in_phase(pod, "Pending") && pod->spec.node_name.size &&
                     !ks_container_at(pod, 0) && ks_has(scheduled) &&
                     ks_elapsed(context, scheduled, NODE_SILENCE);
    return (ks_finding){is_silent ? KS_CAUSE_NODE_SILENT : KS_NO_CAUSE, NULL};
}

static ks_finding find_holdup(ks_context *context, const ks_object *pod, ks_objects events,
                              bool in_hindsight) {
    ks_finding finding = ks_find_startup_trouble(pod, events, in_hindsight);
    if (!finding.cause) finding = find_failing_probe(context->arena, pod, events);
    return finding.cause ? finding : find_silence(context, pod);
}

/* Whether the cause says no more than that the pod was ended. */
static bool only_tells_of_the_end(const ks_blame *blame) {
    return blame->cause == KS_CAUSE_UNKNOWN || blame->cause == KS_CAUSE_DEADLINE_EXCEEDED ||
           (blame->cause == KS_CAUSE_NODE_LOST && blame->container.size);
}

ks_suspect ks_examine_pod(ks_context *context, const ks_object *pod, ks_objects events,
                          bool in_hindsight) {
    ks_blame blame = (in_hindsight ? ks_blame_pod_in_hindsight : ks_blame_pod)(context, pod);
    ks_suspect suspect = {.pod = pod, .blame = blame};
    bool has_ended = ks_pod_finished(pod);
    bool is_exit = blame.cause == KS_CAUSE_CRASH_LOOP || blame.cause == KS_CAUSE_APP_ERROR;
    bool is_vague = !blame.cause || is_exit || only_tells_of_the_end(&blame);
    ks_finding eviction = has_ended && is_vague ? find_eviction(events) : (ks_finding){0};
    /* A pod that is shutting down fails its probes as a matter of course. */
    bool is_leaving = pod->meta.deleting && !in_hindsight;

    if (eviction.cause) {
        suspect.blame = (ks_blame){0};
        take(&suspect, eviction);
    } else if (is_exit) {
        take(&suspect, ks_find_kill(pod, blame.container, events));
    } else if (only_tells_of_the_end(&blame)) {
        take(&suspect, ks_find_startup_trouble(pod, events, has_ended));
    } else if (!blame.cause && !has_ended && !is_leaving && !ks_holds(pod, "Ready")) {
        take(&suspect, find_holdup(context, pod, events, in_hindsight));
    }
    return suspect.blame.cause ? suspect : (ks_suspect){0};
}
