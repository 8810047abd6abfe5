#include "explain/awaited.h"

#include "model/event.h"
#include "model/lookup.h"
#include "rules/pod_cause.h"
#include "rules/restart.h"

/* What in a pod is awaited, and what it has to do: "container main", " to start". */
typedef struct {
    ks_text part, action;
    ks_int since;
    ks_text running; /* the container, if it runs */
    bool is_init;
    const char *hint;
} step;

static step in_container(ks_arena *arena, const char *role, const ks_container_status *c,
                         const char *action) {
    ks_int started = c->state.running ? c->state.running->started : (ks_int){0};
    return (step){ks_format(arena, "%s %t", role, c->name), ks_text_of(action), started,
                  .running = c->state.running ? c->name : (ks_text){0}};
}

static const ks_object *pull_under_way(ks_objects events, ks_text container) {
    const ks_object *pulling = NULL, *pulled = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (!ks_same(ks_event_container(event), container)) continue;
        if (ks_is(ks_event_of(event)->reason, "Pulling")) pulling = ks_newer_event(pulling, event);
        if (ks_is(ks_event_of(event)->reason, "Pulled")) pulled = ks_newer_event(pulled, event);
    }
    return pulling && (!pulled || ks_above(ks_event_time(pulling), ks_event_time(pulled))) ? pulling
                                                                                           : NULL;
}

static step to_start(const ks_query *q, const ks_object *pod, const char *role,
                     const ks_container_status *c) {
    ks_arena *arena = q->context->arena;
    const ks_object *pulling = pull_under_way(ks_events_of(q, pod), c->name);
    if (pulling) {
        ks_text image = ks_before(ks_after(pulling->message, "\""), "\"");
        return (step){ks_format(arena, "the pull of image %t for %s %t", image, role, c->name),
                      .since = ks_event_time(pulling)};
    }
    if (ks_condition_of(pod, "PodReadyToStartContainers", "False")) {
        return (step){.part = ks_text_of("the volumes, sandbox and first image")};
    }
    return in_container(arena, role, c, " to start");
}

static step to_be_ready(const ks_query *q, const ks_object *pod, const char *role,
                        const ks_container_status *c) {
    if (!c->state.running) return to_start(q, pod, role, c);
    const ks_container *spec = ks_container_spec(pod, c->name);
    const char *action = " to be ready";
    if (spec && spec->readiness_probe) action = " to pass its readiness probe";
    if (spec && spec->startup_probe && !c->started) action = " to pass its startup probe";
    return in_container(q->context->arena, role, c, action);
}

static step in_init_containers(const ks_query *q, const ks_object *pod) {
    ks_arena *arena = q->context->arena;
    ks_restart_policies policies = ks_restart_policies_of(arena, pod);
    KS_EACH(ks_container_status, c, pod->status.init_containers) {
        if (ks_is_sidecar(&policies, c)) {
            bool holds_up = ks_in_phase(pod, "Pending") ? !c->started && !c->ready : !c->ready;
            if (holds_up) return to_be_ready(q, pod, "sidecar", c);
        } else if (!c->state.terminated) {
            return c->state.running ? in_container(arena, "init container", c, " to finish")
                                    : to_start(q, pod, "init container", c);
        }
    }
    return (step){0};
}

static step in_regular_containers(const ks_query *q, const ks_object *pod) {
    ks_arena *arena = q->context->arena;
    const ks_container_status *running = NULL, *ended = NULL;
    KS_EACH(ks_container_status, c, pod->status.containers) {
        if (!c->state.terminated && !c->ready) return to_be_ready(q, pod, "container", c);
        if (c->state.terminated) ended = c;
        if (!running && c->state.running) running = c;
    }
    if (ended && ks_is(pod->spec.restart_policy, "Always")) {
        return (step){ks_format(arena, "container %t", ended->name), ks_text_of(" to restart"),
                      .since = ended->state.terminated->finished};
    }
    if (ended && running) {
        return (step){ks_format(arena, "container %t", running->name),
                      ks_format(arena, " to exit, now that container %t has", ended->name),
                      .since = ended->state.terminated->finished, .running = running->name,
                      .hint = "If the container that still runs only serves the others, make it a "
                              "sidecar: an init container with restartPolicy: Always."};
    }
    return running && ks_holds(pod, "Ready")
               ? in_container(arena, "container", running, " to finish")
               : (step){0};
}

static step step_of(const ks_query *q, const ks_object *pod) {
    ks_arena *arena = q->context->arena;
    if (!ks_container_at(pod, 0)) {
        if (pod->spec.node_name.size == 0)
            return (step){ks_text_of("the scheduling"), .since = pod->meta.created};
        return (step){.part = ks_format(arena, "node %t to report the start", pod->spec.node_name)};
    }
    step found = in_init_containers(q, pod);
    found.is_init = true;
    if (found.part.size) return found;
    found = in_regular_containers(q, pod);
    ks_text gate = ks_closed_gate(pod);
    if (found.part.size || gate.size == 0) return found;
    const ks_condition *containers = ks_holds(pod, "ContainersReady");
    return (step){ks_format(arena, "readiness gate %t", gate),
                  .since = containers ? containers->changed : (ks_int){0}};
}

static ks_awaited deletion_of(ks_arena *arena, const ks_object *object, ks_text kind) {
    const ks_metadata *meta = &object->meta;
    int64_t asked = ks_or(meta->deletion, 0) - ks_or(meta->deletion_grace, 0);
    ks_awaited awaited = {.since = ks_int_fits(asked) ? ks_int_of(asked) : meta->deletion};
    if (ks_is_pod(object) && object->spec.node_name.size && !ks_pod_finished(object)) {
        awaited.what =
            ks_format(arena, "pod %t to stop on node %t", meta->name, object->spec.node_name);
    } else if (meta->finalizers.count) {
        awaited.what = ks_format(arena, "finalizer %t of %t %t",
                                 ks_join(arena, meta->finalizers, ", "), kind, meta->name);
    } else {
        awaited.what = ks_format(arena, "the deletion of %t %t", kind, meta->name);
    }
    return awaited;
}

ks_awaited ks_awaited_in_pod(const ks_query *q, const ks_object *pod) {
    ks_arena *arena = q->context->arena;
    ks_awaited awaited = {0};
    if (ks_is_deleting(pod)) {
        awaited = deletion_of(arena, pod, ks_text_of("pod"));
    } else {
        step s = step_of(q, pod);
        awaited.what =
            ks_format(arena, "%t of pod %t%t", ks_either(s.part, ks_text_of("the next status")),
                      pod->meta.name, s.action);
        awaited.since = ks_first(s.since, ks_troubled_since(pod));
        awaited.container = s.running;
        awaited.is_init = s.is_init;
        awaited.hint = s.hint;
    }
    awaited.pod = pod;
    return awaited;
}

/* The latest time that an object and what it owns show. Any wait began then or later. */
static ks_int last_change(const ks_query *q, const ks_object *object) {
    ks_int last = ks_max(object->meta.created, ks_count_pods(q, object).newest);
    KS_EACH(ks_condition, c, object->status.conditions)
        last = ks_max(last, ks_max(c->changed, c->updated));
    ks_objects children = ks_children_of(q, object, NULL);
    for (size_t i = 0; i < children.count; i++)
        last = ks_max(last, children.items[i]->meta.created);
    return last;
}

ks_awaited ks_awaited_in(const ks_query *q, const ks_object *object, const ks_verdict *verdict) {
    ks_arena *arena = q->context->arena;
    if (ks_is_deleting(object)) return deletion_of(arena, object, object->kind);
    ks_text words = ks_either(verdict->message, verdict->reason);
    const ks_condition *ready = ks_condition_of(object, "Ready", NULL);
    /* Its message is that condition's, and may be empty. */
    bool is_unready = verdict->message.size == 0 && ready && !ks_is(ready->status, "True");
    ks_text what =
        ks_format(arena, words.size ? "%s%t %t (%t)" : "%s%t %t",
                  is_unready ? "condition Ready of " : "", object->kind, object->meta.name, words);
    return (ks_awaited){what, .since = ks_first(verdict->since, last_change(q, object))};
}
