#include "explain/suspect.h"

#include "model/lookup.h"

static bool is_starting(const ks_object *pod) {
    return !ks_pod_finished(pod) && !pod->meta.deleting && !ks_holds(pod, "Ready");
}

ks_suspect ks_suspect_of(const ks_inquiry *q, const ks_object *pod, bool in_hindsight) {
    return ks_examine_pod(q->context, pod, ks_events_of(q, pod), in_hindsight);
}

static void examine(const ks_inquiry *q, ks_node *node) {
    const ks_object *pod = node->object;
    ks_context context = {q->context->arena, q->context->now, {0}};
    /* Only a pod that is asked about by itself is worth reading the events of once it succeeded. */
    ks_objects events = ks_in_phase(pod, "Succeeded") ? (ks_objects){0} : ks_events_at_hand(q, pod);
    node->cause = (uint8_t)ks_examine_pod(&context, pod, events, pod->removed).blame.cause;
    node->valid_until = context.recheck;
    node->is_examined = true;
}

static void forget_examinations(ks_node *owner) {
    for (int group = KS_STARTING_PODS; group <= KS_SOUND_PODS; group++) {
        while (owner->children[group]) ks_regroup(owner->children[group], KS_UNSURE_PODS);
    }
    for (ks_edge *edge = owner->children[KS_UNSURE_PODS]; edge; edge = edge->next_child) {
        edge->child->is_examined = false;
    }
}

static ks_node *sorted(const ks_inquiry *q, const ks_object *object) {
    ks_node *owner = ks_graph_find(q->graph, object->meta.uid);
    if (!owner) return NULL;
    if (q->context->now < owner->sorted_at) forget_examinations(owner);
    owner->sorted_at = q->context->now;
    for (ks_edge *edge = owner->children[KS_UNSURE_PODS], *next; edge; edge = next) {
        ks_node *pod = edge->child;
        next = edge->next_child;
        if (!pod->is_examined ||
            (ks_has(pod->valid_until) && ks_elapsed(q->context, pod->valid_until, 0))) {
            examine(q, pod);
        }
        if (ks_has(pod->valid_until)) {
            ks_elapsed(q->context, pod->valid_until, 0);
        } else if (!pod->cause) {
            ks_regroup(edge, is_starting(pod->object) ? KS_STARTING_PODS : KS_SOUND_PODS);
        }
    }
    return owner;
}

void ks_sort_pods(const ks_inquiry *q, const ks_object *owner) { sorted(q, owner); }

void ks_need_events_of_starting(const ks_inquiry *q, const ks_object *owner) {
    const ks_node *node = sorted(q, owner);
    for (int group = KS_UNSURE_PODS; node && group <= KS_STARTING_PODS; group++) {
        const ks_edge *edge = node->children[group];
        for (; edge && !q->needs->has_all_events; edge = edge->next_child) {
            if (is_starting(edge->child->object)) ks_need_events_of(q, edge->child->object);
        }
    }
}

ks_suspect ks_commonest_suspect(const ks_inquiry *q, const ks_object *owner, ks_pod_filter *filter,
                                const void *argument) {
    const ks_node *node = sorted(q, owner);
    const ks_object *newest[KS_CAUSE_COUNT] = {0};
    size_t counts[KS_CAUSE_COUNT] = {0};
    for (const ks_edge *edge = node ? node->children[KS_UNSURE_PODS] : NULL; edge;
         edge = edge->next_child) {
        const ks_object *pod = edge->child->object;
        ks_cause cause = edge->child->cause;
        if (!cause || pod->removed || ks_pod_finished(pod)) continue;
        if (filter && !filter(q, pod, argument)) continue;
        ks_need_events_of(q, pod);
        if (!counts[cause]++ || ks_is_newer(pod, newest[cause])) newest[cause] = pod;
    }
    ks_cause best = KS_NO_CAUSE;
    for (ks_cause cause = KS_NO_CAUSE + 1; cause < KS_CAUSE_COUNT; cause++) {
        if (counts[cause] == 0 || counts[cause] < counts[best]) continue;
        if (counts[cause] > counts[best] || ks_is_newer(newest[cause], newest[best])) best = cause;
    }
    return best ? ks_suspect_of(q, newest[best], false) : (ks_suspect){0};
}
