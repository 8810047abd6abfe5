#include "explain/suspect.h"

#include "model/lookup.h"

static bool is_starting(const ks_object *pod) {
    return !ks_pod_finished(pod) && !pod->meta.deleting && !ks_holds(pod, "Ready");
}

static bool is_suspect(const ks_node *pod) {
    return pod->cause && !pod->object->removed && !ks_pod_finished(pod->object);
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
    for (int group = KS_TROUBLED_PODS; group <= KS_SOUND_PODS; group++) {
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
        } else if (is_suspect(pod)) {
            ks_regroup_as_troubled(edge);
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

static void count_suspects(const ks_inquiry *q, const ks_edge *edge, ks_pod_filter *filter,
                           const void *argument, ks_trouble *by_cause) {
    for (; edge; edge = edge->next_child) {
        const ks_object *pod = edge->child->object;
        if (!is_suspect(edge->child) || (filter && !filter(q, pod, argument))) continue;
        ks_need_events_of(q, pod);
        ks_trouble *trouble = &by_cause[edge->child->cause];
        if (!trouble->count++ || ks_is_newer(pod, trouble->newest)) trouble->newest = pod;
    }
}

static void find_newest(const ks_edge *edge, ks_trouble *trouble) {
    for (; edge; edge = edge->next_child) {
        const ks_object *pod = edge->child->object;
        if (edge->trouble != trouble) continue;
        if (!trouble->newest || ks_is_newer(pod, trouble->newest)) trouble->newest = pod;
    }
}

/* Takes the counts that the graph keeps, so that the troubled pods need no visit. */
static void copy_troubles(const ks_inquiry *q, const ks_node *owner, ks_trouble *by_cause) {
    const ks_edge *edge = owner->children[KS_TROUBLED_PODS];
    for (ks_cause cause = KS_NO_CAUSE + 1; edge && cause < KS_CAUSE_COUNT; cause++) {
        ks_trouble *trouble = &owner->troubles[cause];
        if (trouble->count && !trouble->newest) find_newest(edge, trouble);
        by_cause[cause] = *trouble;
    }
    for (; edge && !q->needs->has_all_events; edge = edge->next_child) {
        ks_need_events_of(q, edge->child->object);
    }
}

static bool is_commoner(ks_trouble a, ks_trouble b) {
    if (a.count != b.count) return a.count > b.count;
    return a.newest && b.newest && ks_is_newer(a.newest, b.newest);
}

ks_suspect ks_commonest_suspect(const ks_inquiry *q, const ks_object *owner, ks_pod_filter *filter,
                                const void *argument) {
    const ks_node *node = sorted(q, owner);
    if (!node) return (ks_suspect){0};
    ks_trouble by_cause[KS_CAUSE_COUNT] = {0}, best = {0};
    if (filter) {
        count_suspects(q, node->children[KS_TROUBLED_PODS], filter, argument, by_cause);
    } else {
        copy_troubles(q, node, by_cause);
    }
    count_suspects(q, node->children[KS_UNSURE_PODS], filter, argument, by_cause);
    for (ks_cause cause = KS_NO_CAUSE + 1; cause < KS_CAUSE_COUNT; cause++) {
        if (is_commoner(by_cause[cause], best)) best = by_cause[cause];
    }
    return best.newest ? ks_suspect_of(q, best.newest, false) : (ks_suspect){0};
}
