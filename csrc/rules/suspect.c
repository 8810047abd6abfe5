#include "rules/suspect.h"

#include "model/lookup.h"
#include "rules/pod_cause.h"

enum { NODE_SILENCE = 5 * 60 };

static bool is_probe_kill(const ks_object *event, const ks_container_status *container) {
    const ks_terminated *ending = ks_last_exit(container);
    ks_text message = event->event.message;
    return ks_is(event->event.reason, "Killing") &&
           ks_same(ks_event_container(event), container->name) &&
           (ks_mentions(message, "liveness probe") || ks_mentions(message, "startup probe")) &&
           !(ending && ks_above(ending->started, ks_event_time(event)));
}

static void blame_event(ks_suspect *suspect, ks_cause cause, const ks_object *event) {
    suspect->event = event;
    suspect->blame.cause = cause;
    suspect->blame.detail = event->event.message;
    suspect->blame.since = ks_troubled_since(suspect->pod);
}

static void refine_exit(ks_suspect *suspect, ks_objects events) {
    const ks_container_status *container =
        ks_container_named(suspect->pod, suspect->blame.container);
    const ks_object *kill = NULL;
    for (size_t i = 0; container && i < events.count; i++) {
        if (is_probe_kill(events.items[i], container)) kill = ks_newer_event(kill, events.items[i]);
    }
    if (kill) blame_event(suspect, KS_CAUSE_PROBE_FAILED, kill);
}

static void refine_pending(ks_context *context, ks_suspect *suspect, ks_objects events) {
    const ks_object *pod = suspect->pod, *volume = NULL, *sandbox = NULL;
    /* No container runs until the volumes and the sandbox are there: such events are history. */
    if (ks_any_has_run(pod->status.init_containers) || ks_any_has_run(pod->status.containers)) {
        return;
    }
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        ks_text reason = event->event.reason;
        if (ks_is(reason, "FailedMount") || ks_is(reason, "FailedAttachVolume")) {
            volume = ks_newer_event(volume, event);
        }
        if (ks_is(reason, "FailedCreatePodSandBox")) sandbox = ks_newer_event(sandbox, event);
    }
    ks_int scheduled = ks_scheduled_since(pod);
    if (volume) {
        blame_event(suspect, KS_CAUSE_VOLUME_MOUNT, volume);
    } else if (sandbox) {
        blame_event(suspect, KS_CAUSE_SANDBOX_ERROR, sandbox);
    } else if (pod->spec.node_name.size && !ks_container_at(pod, 0) && ks_has(scheduled) &&
               ks_elapsed(context, scheduled, NODE_SILENCE)) {
        suspect->blame = (ks_blame){KS_CAUSE_NODE_SILENT, .since = ks_troubled_since(pod)};
    }
}

static void refine_unready(ks_arena *arena, ks_suspect *suspect, ks_objects events) {
    ks_texts ready = {0};
    const ks_container_status *container;
    for (size_t i = 0; (container = ks_container_at(suspect->pod, i)) != NULL; i++) {
        if (container->ready) ks_texts_add(arena, &ready, container->name);
    }
    ks_texts_sort(ready);
    const ks_object *unhealthy = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (!ks_is(event->event.reason, "Unhealthy")) continue;
        if (!ks_texts_have(ready, ks_event_container(event)))
            unhealthy = ks_newer_event(unhealthy, event);
    }
    if (!unhealthy) return;
    blame_event(suspect, KS_CAUSE_PROBE_FAILED, unhealthy);
    suspect->blame.container = ks_event_container(unhealthy);
}

static ks_suspect examine(ks_context *context, ks_family family, const ks_object *pod,
                          bool in_hindsight) {
    ks_blame blame = (in_hindsight ? ks_blame_pod_in_hindsight : ks_blame_pod)(context, pod);
    ks_suspect suspect = {.pod = pod, .blame = blame.cause ? blame : (ks_blame){0}};
    ks_objects events = ks_children_of(context->arena, family, pod, KS_EVENT);
    /* A pod that is shutting down fails its probes as a matter of course. */
    bool is_leaving = pod->meta.deleting && !in_hindsight;
    if (blame.cause == KS_CAUSE_CRASH_LOOP || blame.cause == KS_CAUSE_APP_ERROR) {
        refine_exit(&suspect, events);
    } else if (!blame.cause && !is_leaving) {
        if (ks_in_phase(pod, "Pending")) refine_pending(context, &suspect, events);
        if (ks_in_phase(pod, "Running") && !ks_holds(pod, "Ready")) {
            refine_unready(context->arena, &suspect, events);
        }
    }
    return suspect.blame.cause ? suspect : (ks_suspect){0};
}

ks_suspect ks_examine_pod(ks_context *context, ks_family family, const ks_object *pod) {
    return examine(context, family, pod, pod->removed);
}

ks_suspect ks_commonest_suspect(ks_context *context, ks_family family, ks_objects pods) {
    ks_suspect newest[KS_CAUSE_COUNT] = {0};
    size_t counts[KS_CAUSE_COUNT] = {0};
    ks_cause best = KS_NO_CAUSE;
    for (size_t i = 0; i < pods.count; i++) {
        ks_suspect suspect = ks_examine_pod(context, family, pods.items[i]);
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

ks_suspect ks_last_to_fail(ks_context *context, ks_family family, ks_objects pods,
                           const ks_condition *gave_up) {
    ks_suspect best = {0};
    for (size_t i = 0; i < pods.count; i++) {
        /* While the Job goes on, a pod that has not ended has not failed. */
        if (!gave_up && !ks_pod_finished(pods.items[i])) continue;
        ks_suspect suspect = examine(context, family, pods.items[i], true);
        if (!suspect.pod) continue;
        int lead =
            best.pod ? (int)standing_of(&suspect, gave_up) - (int)standing_of(&best, gave_up) : 1;
        if (lead > 0 || (lead == 0 && failed_later(suspect.pod, best.pod))) best = suspect;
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
        ks_suspect suspect = examine(context, family, pod, true);
        /* An init container's exit in a pod that is being deleted is the deadline's doing. */
        bool was_stopped = suspect.blame.cause == KS_CAUSE_APP_ERROR && pod->meta.deleting;
        if (!suspect.pod || suspect.blame.cause == KS_CAUSE_UNKNOWN || was_stopped) continue;
        if (!best.pod || ks_is_newer(pod, best.pod)) best = suspect;
    }
    return best;
}
