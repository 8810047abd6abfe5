#include "explain/node_loss.h"

#include "model/event.h"
#include "model/lookup.h"

const ks_condition *ks_node_outage(const ks_object *node) {
    const ks_condition *ready = ks_condition_of(node, "Ready", NULL);
    return ready && ks_is_among(ready->status, "Unknown False") ? ready : NULL;
}

/* Any later event, other than the pod's eviction, shows that its kubelet is back. */
static const ks_object *unresolved_loss(ks_objects events) {
    const ks_object *loss = ks_newest_event(events, "NodeNotReady");
    for (size_t i = 0; loss && i < events.count; i++) {
        if (ks_is(ks_event_of(events.items[i])->reason, "TaintManagerEviction")) continue;
        if (ks_above(ks_event_time(events.items[i]), ks_event_time(loss))) return NULL;
    }
    return loss;
}

ks_finding ks_find_node_loss(const ks_object *pod, ks_blame own, ks_objects events,
                             const ks_object *node) {
    const ks_object *event = ks_holds(pod, "Ready") ? NULL : unresolved_loss(events);
    const ks_condition *outage = node ? ks_node_outage(node) : NULL;
    if (outage) {
        /* A kubelet that says False is alive, and this container may be its network plugin. */
        if (ks_is(outage->status, "False") && own.container.size) return (ks_finding){0};
        return (ks_finding){
            pod, event, {KS_CAUSE_NODE_LOST, outage->message, .since = outage->changed}};
    }
    const ks_condition *ready = node ? ks_holds(node, "Ready") : NULL;
    if (!event ||
        (ready && !(ks_has(ready->changed) && ks_above(ks_event_time(event), ready->changed)))) {
        return (ks_finding){0};
    }
    return (ks_finding){
        pod, event, {KS_CAUSE_NODE_LOST, event->message, .since = ks_event_time(event)}};
}
