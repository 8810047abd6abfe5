#include "graph/selection.h"

ks_text ks_selection_key(ks_arena *arena, const ks_object *selecting) {
    const ks_metadata *meta = &selecting->meta;
    return ks_key_of(arena, (ks_object_name){ks_text_of("selected"), meta->namespace, meta->name});
}

static ks_text label_key(ks_arena *arena, const ks_object *object, const ks_pair *label) {
    return ks_format(arena, "label/%t/%t=%t", object->meta.namespace, label->key, label->value);
}

/* Controllers give these to their pods, beside the template's. */
static bool is_added_by_controller(ks_text key) {
    return ks_is_among(key, "statefulset.kubernetes.io/pod-name apps.kubernetes.io/pod-index "
                            "controller-revision-hash pod-template-hash rollouts-pod-template-hash "
                            "job-name batch.kubernetes.io/job-name "
                            "batch.kubernetes.io/job-completion-index");
}

bool ks_can_select_templates(ks_map selector) {
    KS_EACH(ks_pair, label, selector) {
        if (!is_added_by_controller(label->key)) return true;
    }
    return false;
}

static size_t count_parents(const ks_node *node, size_t most) {
    size_t count = 0;
    for (const ks_edge *edge = node ? node->parents : NULL; edge && count < most;
         edge = edge->next_parent)
        count++;
    return count;
}

void ks_add_selector_edges(const ks_graph *graph, ks_arena *arena, const ks_object *object,
                           ks_reference_edges *edges) {
    ks_map selector = object->type->selects(object);
    bool is_for_templates = ks_can_select_templates(selector);
    ks_text rarest = {0};
    size_t fewest = SIZE_MAX;
    KS_EACH(ks_pair, label, selector) {
        if (is_for_templates && is_added_by_controller(label->key)) continue;
        ks_text key = label_key(arena, object, label);
        size_t count = count_parents(ks_graph_find(graph, key), fewest);
        if (count < fewest) rarest = key, fewest = count;
    }
    ks_add_edge(arena, edges, rarest, false);
    ks_add_edge(arena, edges, ks_selection_key(arena, object), false);
}

static bool matches(ks_map selector, ks_map labels, bool is_template) {
    KS_EACH(ks_pair, wanted, selector) {
        bool has_it = is_template && is_added_by_controller(wanted->key);
        KS_EACH(ks_pair, label, labels)
            has_it |= ks_same(label->key, wanted->key) && ks_same(label->value, wanted->value);
        if (!has_it) return false;
    }
    return true;
}

static ks_text namespace_key(ks_arena *arena, const ks_object *object, bool are_pods) {
    return ks_format(arena, are_pods ? "pods/%t" : "templates/%t", object->meta.namespace);
}

ks_objects ks_labelled_beside(ks_graph *graph, ks_arena *arena, const ks_object *object,
                              bool are_pods) {
    enum { MOST = 500 };
    graph->has_new_selector |= !graph->files_labels;
    graph->files_labels = true;
    ks_join_selectors(graph, arena);
    const ks_node *node = ks_graph_find(graph, namespace_key(arena, object, are_pods));
    ks_objects found = {0};
    for (const ks_edge *edge = node ? node->others : NULL; edge && found.count < MOST;
         edge = edge->next_child) {
        if (edge->child->object) ks_objects_add(arena, &found, edge->child->object);
    }
    return found;
}

void ks_add_selected_edges(const ks_graph *graph, ks_arena *arena, const ks_object *object,
                           ks_reference_edges *edges) {
    if (graph->selector_count == 0 || !object->type->pod_labels) return;
    ks_map labels = object->type->pod_labels(object);
    if (graph->files_labels && labels.count)
        ks_add_edge(arena, edges, namespace_key(arena, object, ks_is_pod(object)), true);
    KS_EACH(ks_pair, label, labels) {
        const ks_node *filed = ks_graph_find(graph, label_key(arena, object, label));
        for (const ks_edge *edge = filed ? filed->parents : NULL; edge; edge = edge->next_parent) {
            const ks_object *other = edge->parent->object;
            if (other && other->type->selects &&
                matches(other->type->selects(other), labels, !ks_is_pod(object)))
                ks_add_edge(arena, edges, ks_selection_key(arena, other), true);
        }
    }
}
