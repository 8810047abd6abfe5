#include "explain/query.h"

#include "model/event.h"
#include "model/lookup.h"

ks_text ks_namespace_of(const ks_query *q) {
    while (q->above) q = q->above;
    return q->subject->meta.namespace;
}

ks_coverage ks_coverage_of(const ks_query *q, ks_need need) {
    return q->needs->coverage_of(q->needs->store, q->context->arena, need);
}

bool ks_are_needs_answered(const ks_query *q) {
    KS_EACH(ks_need, need, q->needs->objects) {
        if (ks_coverage_of(q, *need) < KS_LISTED) return false;
    }
    return true;
}

bool ks_need_listed(const ks_query *q, ks_need need) {
    ks_need_objects(q->context->arena, q->needs, need);
    return ks_coverage_of(q, need) == KS_LISTED;
}

void ks_need_owned(const ks_query *q) {
    const ks_kind *kind = q->subject->type;
    for (const ks_query *owner = q->above; owner; owner = owner->above) {
        if (owner->subject->type->owns_anything) return;
    }
    ks_need need = {.namespace = ks_namespace_of(q)};
    if (kind->selector) need.selector = kind->selector(q->context->arena, q->subject);
    for (const ks_kind *const *owned = kind->owns; owned && *owned; owned++) {
        need.kind = ks_text_of((*owned)->name);
        need.api_version = ks_text_of((*owned)->api_version);
        ks_need_objects(q->context->arena, q->needs, need);
    }
}

static int name_order(const void *left, const void *right) {
    const ks_object *a = *(const ks_object *const *)left, *b = *(const ks_object *const *)right;
    int order = ks_text_order(&a->meta.name, &b->meta.name);
    return order ? order : ks_text_order(&a->meta.uid, &b->meta.uid);
}

static ks_objects others_under(const ks_query *q, ks_text key, bool events, const ks_kind *kind) {
    const ks_node *node = ks_graph_find(q->graph, key);
    ks_objects found = {0};
    for (const ks_edge *edge = node ? node->others : NULL; edge; edge = edge->next_child) {
        const ks_object *child = edge->child->object;
        if (!child || ks_is_event(child) != events || (kind && child->type != kind)) continue;
        ks_objects_add(q->context->arena, &found, child);
    }
    ks_sort_items(found.items, found.count, sizeof(const ks_object *), name_order);
    return found;
}

ks_objects ks_objects_under(const ks_query *q, ks_text key, const ks_kind *kind) {
    return others_under(q, key, false, kind);
}

ks_objects ks_children_of(const ks_query *q, const ks_object *owner, const ks_kind *kind) {
    return ks_objects_under(q, owner->meta.uid, kind);
}

const ks_object *ks_named_in_graph(const ks_query *q, ks_object_name named) {
    return ks_newest_of(ks_objects_under(q, ks_key_of(q->context->arena, named), NULL));
}

void ks_need_named(const ks_query *q, ks_object_name named) {
    ks_need need = {named.kind, ks_text_of("v1"), named.namespace, .name = named.name};
    ks_need_reference(q->context->arena, q->needs, need);
}

const ks_object *ks_object_named(const ks_query *q, ks_object_name named) {
    ks_need_named(q, named);
    return ks_named_in_graph(q, named);
}

ks_objects ks_pods_of(const ks_query *q, const ks_object *owner, bool troubled) {
    const ks_node *node = ks_graph_find(q->graph, owner->meta.uid);
    ks_objects pods = {0};
    for (int group = 0; group <= (troubled ? KS_TROUBLED_PODS : KS_FINISHED_PODS); group++) {
        for (const ks_edge *edge = ks_first_child(node, group); edge; edge = edge->next_child) {
            ks_objects_add(q->context->arena, &pods, edge->child->object);
        }
    }
    return pods;
}

ks_objects ks_pods_below(const ks_query *q) {
    ks_objects below = ks_objects_below(q->graph, q->context->arena, q->subject), pods = {0};
    for (size_t i = 0; i < below.count; i++) {
        if (ks_is_pod(below.items[i])) ks_objects_add(q->context->arena, &pods, below.items[i]);
    }
    return pods;
}

ks_cohorts ks_unfinished_cohorts_of(const ks_query *q, const ks_object *owner) {
    ks_arena *arena = q->context->arena;
    ks_pods pods = ks_count_pods(q, owner);
    ks_cohorts found = {0};
    for (const ks_edge *edge = pods.groups[KS_UNSURE_PODS]; edge; edge = edge->next_child) {
        ks_cohort alone = {.traits = ks_traits_of(edge->child->object), .count = 1};
        if (alone.traits.is_unfinished) *(ks_cohort *)KS_ADD(arena, found) = alone;
    }
    for (const ks_cohort *cohort = pods.cohorts; cohort; cohort = cohort->next) {
        if (cohort->traits.is_unfinished) *(ks_cohort *)KS_ADD(arena, found) = *cohort;
    }
    return found;
}

ks_pods ks_count_pods(const ks_query *q, const ks_object *owner) {
    const ks_node *node = ks_graph_find(q->graph, owner->meta.uid);
    return node && node->pods && node->pods->count ? *node->pods : (ks_pods){0};
}

/* A static pod's events name the kubelet's own copy of it. */
static ks_text event_key_of(const ks_object *subject) {
    ks_text original = ks_is_pod(subject) ? ks_annotations_of(subject).mirror_of : (ks_text){0};
    return ks_either(original, subject->meta.uid);
}

ks_objects ks_events_under(const ks_query *q, ks_text key) {
    return others_under(q, key, true, NULL);
}

ks_objects ks_events_in_graph(const ks_query *q, const ks_object *subject) {
    ks_objects events = ks_events_under(q, event_key_of(subject));
    return events.count ? events : ks_events_under(q, subject->meta.uid);
}

void ks_need_events_of(const ks_query *q, const ks_object *subject) {
    ks_need_events(q->context->arena, q->needs, ks_namespace_of(q), "involvedObject.uid",
                   event_key_of(subject));
}

ks_objects ks_events_of(const ks_query *q, const ks_object *subject) {
    ks_need_events_of(q, subject);
    return ks_events_in_graph(q, subject);
}

bool ks_are_events_listed(const ks_query *q) {
    ks_need_list events = q->needs->events;
    return events.count && ks_coverage_of(q, events.items[events.count - 1]) == KS_LISTED;
}

bool ks_was_evicted(const ks_query *q, const ks_object *pod) {
    ks_need_events(q->context->arena, q->needs, ks_namespace_of(q), "reason",
                   ks_text_of("Evicted"));
    return ks_newest_event(ks_events_in_graph(q, pod), "Evicted");
}
