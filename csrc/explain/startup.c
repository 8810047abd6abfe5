#include "explain/startup.h"

#include "model/event.h"
#include "model/lookup.h"
#include "rules/restart.h"

/* In the order in which a pod goes through them. */
typedef enum { SCHEDULING, SANDBOX, IMAGE, CREATION, START, RUNNING } stage;

/* An event shows the stage that the pod has reached and, with a cause, that it is stuck there. */
typedef struct {
    const char *reason, *words;
    stage reached;
    ks_cause cause;
} stage_event;

static const stage_event stage_events[] = {
    {"FailedScheduling", "", SCHEDULING, KS_CAUSE_UNSCHEDULABLE},
    {"Scheduled", "", SANDBOX, KS_NO_CAUSE},
    {"FailedMount", "", SANDBOX, KS_CAUSE_VOLUME_MOUNT},
    {"FailedAttachVolume", "", SANDBOX, KS_CAUSE_VOLUME_MOUNT},
    {"FailedMapVolume", "", SANDBOX, KS_CAUSE_VOLUME_MOUNT},
    {"FailedCreatePodSandBox", "", SANDBOX, KS_CAUSE_SANDBOX_ERROR},
    {"FailedCreatePodContainer", "", SANDBOX, KS_CAUSE_SANDBOX_ERROR},
    {"FailedPrepareDynamicResources", "", SANDBOX, KS_CAUSE_SANDBOX_ERROR},
    {"NetworkNotReady", "", SANDBOX, KS_CAUSE_SANDBOX_ERROR},
    {"Failed", "error making pod data directories", SANDBOX, KS_CAUSE_SANDBOX_ERROR},
    {"Pulling", "", IMAGE, KS_NO_CAUSE},
    {"ErrImageNeverPull", "", IMAGE, KS_CAUSE_INVALID_IMAGE},
    {"InspectFailed", "default image tag", IMAGE, KS_CAUSE_INVALID_IMAGE},
    {"InspectFailed", "", IMAGE, KS_CAUSE_IMAGE_PULL},
    {"Failed", "Failed to pull image", IMAGE, KS_CAUSE_IMAGE_PULL},
    {"BackOff", "pulling image", IMAGE, KS_CAUSE_IMAGE_PULL},
    {"Pulled", "", CREATION, KS_NO_CAUSE},
    {"Failed", "secret \"", CREATION, KS_CAUSE_CONFIG_ERROR},
    {"Failed", "configmap \"", CREATION, KS_CAUSE_CONFIG_ERROR},
    {"Failed", "couldn't find key", CREATION, KS_CAUSE_CONFIG_ERROR},
    {"Failed", "runAs", CREATION, KS_CAUSE_CONFIG_ERROR},
    {"Failed", "subPath", CREATION, KS_CAUSE_CONFIG_ERROR},
    {"Created", "", START, KS_NO_CAUSE},
    {"Failed", "Error: ", START, KS_CAUSE_START_ERROR},
    {"Started", "", RUNNING, KS_NO_CAUSE},
};

ks_cause ks_cause_of_event_reason(ks_text reason) {
    for (size_t i = 0; i < KS_COUNT(stage_events); i++) {
        if (!*stage_events[i].words && ks_is(reason, stage_events[i].reason))
            return stage_events[i].cause;
    }
    return KS_NO_CAUSE;
}

static const stage_event *stage_event_of(const ks_object *event) {
    ks_text message = event->message;
    /* The kubelet goes on mounting for a while after it has forgotten a pod's references. */
    if (ks_is_echo(event) || ks_ends_with(message, "\" not registered")) return NULL;
    for (const stage_event *s = stage_events; s < stage_events + KS_COUNT(stage_events); s++) {
        if (!ks_is(ks_event_of(event)->reason, s->reason)) continue;
        if (!*s->words || ks_mentions(message, s->words)) return s;
    }
    return NULL;
}

/* When the pod last had all its volumes and a sandbox. */
static bool had_sandbox_since(const ks_object *pod, ks_int time) {
    const ks_condition *ready = ks_holds(pod, "PodReadyToStartContainers");
    if (ready && (!ks_has(ready->changed) || !ks_above(time, ready->changed))) return true;
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++) {
        const ks_terminated *ending = ks_last_exit(c);
        /* A node that restarts has to mount and connect all of its pods again. */
        bool is_set_up_again =
            ending && ks_is(ending->reason, "Unknown") && ks_above(time, ending->finished);
        if (c->state.running || (ending && !is_set_up_again)) return true;
    }
    return false;
}

static bool is_past(const ks_object *pod, const ks_object *trouble, stage stuck_at,
                    ks_objects events) {
    ks_int time = ks_event_time(trouble);
    ks_text name = ks_event_container(trouble);
    const ks_container_status *container = name.size ? ks_container_named(pod, name) : NULL;
    if (stuck_at == SCHEDULING && pod->spec.node_name.size) return true;
    if (stuck_at == SANDBOX && had_sandbox_since(pod, time)) return true;
    if (container && (container->state.running || ks_last_exit(container))) return true;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        const stage_event *s = stage_event_of(event);
        if (!s || s->reached <= stuck_at || ks_above(time, ks_event_time(event))) continue;
        if (name.size == 0 || ks_same(name, ks_event_container(event))) return true;
    }
    return false;
}

/* Older kubelets follow the error of a volume with this, which only lists the volumes. */
static bool is_mount_summary(const ks_object *event) {
    return ks_mentions(event->message, "Unable to attach or mount volumes") &&
           ks_mentions(event->message, "timed out waiting");
}

static const ks_object *newest_mount_error(ks_objects events) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const stage_event *s = stage_event_of(events.items[i]);
        if (s && s->cause == KS_CAUSE_VOLUME_MOUNT && !is_mount_summary(events.items[i]))
            newest = ks_newer_event(newest, events.items[i]);
    }
    return newest;
}

ks_event_cause ks_find_startup_trouble(const ks_object *pod, ks_objects events,
                                       bool is_status_lost) {
    const ks_object *newest = NULL;
    const stage_event *newest_row = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        const stage_event *s = stage_event_of(event);
        if (!s || !s->cause || (s->reached != SANDBOX && !is_status_lost)) continue;
        ks_int time = ks_event_time(event), best = newest ? ks_event_time(newest) : time;
        if (!newest || ks_above(time, best) || (!ks_above(best, time) && s <= newest_row)) {
            newest = event;
            newest_row = s;
        }
    }
    if (!newest || is_past(pod, newest, newest_row->reached, events)) return (ks_event_cause){0};
    const ks_object *error = is_mount_summary(newest) ? newest_mount_error(events) : NULL;
    return (ks_event_cause){newest_row->cause, error ? error : newest};
}
