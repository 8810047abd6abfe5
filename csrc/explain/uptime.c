#include "explain/uptime.h"

#include "model/lookup.h"
#include "rules/restart.h"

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

static ks_texts probed_containers(ks_arena *arena, const ks_object *pod) {
    ks_texts names = {0};
    const ks_containers both[] = {pod->spec.containers, pod->spec.init_containers};
    for (size_t i = 0; i < KS_COUNT(both); i++) {
        KS_EACH(ks_container, c, both[i]) {
            if (c->readiness_probe || c->startup_probe) ks_texts_add(arena, &names, c->name);
        }
    }
    ks_texts_sort(names);
    return names;
}

static void add_pod(ks_arena *arena, ks_uptime *uptime, const ks_object *pod) {
    if (ks_pod_finished(pod) || ks_is_deleting(pod) || pod->removed) return;
    uptime->runs += digest_of(pod);
    ks_restart_policies policies = ks_restart_policies_of(arena, pod);
    ks_texts probed = probed_containers(arena, pod);
    const ks_container_status *c;
    for (size_t i = 0; !uptime->is_down && (c = ks_container_at(pod, i)) != NULL; i++) {
        bool is_init = i >= pod->status.containers.count;
        if (ks_texts_have(probed, c->name) || !ks_keeps_running(&policies, c, is_init)) continue;
        const ks_running *running = c->state.running;
        if (running ? ks_above(running->started, uptime->started) : ks_last_exit(c) != NULL) {
            *uptime = (ks_uptime){uptime->runs, pod, c->name,
                                  running ? running->started : (ks_int){0}, !running};
        }
    }
}

/* Only what a Current object's diagnosis needs is sure to be in the graph. */
ks_uptime ks_uptime_of(const ks_query *q) {
    ks_arena *arena = q->context->arena;
    const ks_kind *kind = q->subject->type;
    ks_uptime uptime = {.runs = ready_since(q->subject)};
    if (ks_is_pod(q->subject)) add_pod(arena, &uptime, q->subject);
    ks_objects pods = kind->long_running_pods ? kind->long_running_pods(q) : (ks_objects){0};
    for (size_t i = 0; i < pods.count; i++) add_pod(arena, &uptime, pods.items[i]);
    return uptime;
}
