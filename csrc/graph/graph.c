#include "graph/graph.h"

#include "graph/selection.h"
#include "model/lookup.h"

/* No key finds a node whose own is empty. It is filed by a count, so that such nodes spread out. */
static ks_node *new_node(ks_graph *graph, ks_text key) {
    uint64_t hash = key.size ? ks_hash(key, (uintptr_t)graph) : graph->nodes.used;
    ks_node *node = ks_index_add(&graph->nodes, hash, sizeof *node + key.size);
    if (node && key.size) node->key = (ks_text){memcpy(node + 1, key.data, key.size), key.size};
    return node;
}

ks_node *ks_graph_find(const ks_graph *graph, ks_text key) {
    ks_node *node = key.size ? ks_index_find(&graph->nodes, ks_hash(key, (uintptr_t)graph)) : NULL;
    while (node && !ks_same(node->key, key)) node = ks_index_find_next(&graph->nodes, node);
    return node;
}

static void note_absent(ks_graph *graph, ks_node *owner) {
    if (owner->object || owner->to_absent) return;
    owner->to_absent = &graph->absent_owners;
    owner->next_absent = graph->absent_owners;
    if (owner->next_absent) owner->next_absent->to_absent = &owner->next_absent;
    graph->absent_owners = owner;
}

void ks_forget_absent(ks_node *node) {
    if (!node->to_absent) return;
    *node->to_absent = node->next_absent;
    if (node->next_absent) node->next_absent->to_absent = node->to_absent;
    node->to_absent = NULL;
}

static void clear_node(void *item) {
    ks_node *node = item;
    if (node->pods) ks_free_cohorts(node->pods->cohorts);
    free(node->pods);
    free(node->declared.items);
    free(node->to_selectors.items);
}

static void free_if_unused(ks_graph *graph, ks_node *node) {
    if (node->object || node->parents || node->others || (node->pods && node->pods->count)) return;
    ks_forget_absent(node);
    clear_node(node);
    ks_index_delete(&graph->nodes, node);
}

static void join_group(ks_edge *edge, ks_child_group group) {
    edge->to_child = edge->is_to_pod ? &edge->parent->pods->groups[group] : &edge->parent->others;
    edge->next_child = *edge->to_child;
    if (edge->next_child) edge->next_child->to_child = &edge->next_child;
    *edge->to_child = edge;
}

static void leave_group(ks_edge *edge) {
    *edge->to_child = edge->next_child;
    if (edge->next_child) edge->next_child->to_child = edge->to_child;
    if (edge->cohort)
        ks_leave_cohort(&edge->parent->pods->cohorts, edge->cohort, edge->child->object);
    edge->cohort = NULL;
}

void ks_unsort(ks_edge *edge) {
    leave_group(edge);
    join_group(edge, KS_UNSURE_PODS);
}

void ks_sort(ks_edge *edge) {
    const ks_node *pod = edge->child;
    if (pod->group == KS_UNSURE_PODS) return;
    ks_traits traits = ks_traits_of(pod->object);
    traits.group = pod->group;
    traits.cause = pod->cause;
    ks_cohort *cohort = ks_join_cohort(&edge->parent->pods->cohorts, pod->object, traits);
    if (!cohort) return;
    leave_group(edge);
    join_group(edge, pod->group);
    edge->cohort = cohort;
}

static void count_pod(const ks_edge *edge, bool is_coming) {
    const ks_object *pod = edge->child->object;
    size_t change = is_coming ? 1 : (size_t)-1;
    ks_pods *pods = edge->parent->pods;
    pods->count += change;
    if (!ks_pod_finished(pod) && !pod->removed) pods->unfinished += change;
    pods->newest = ks_max(pods->newest, pod->meta.created);
}

static void attach(ks_edge *edge) {
    join_group(edge, KS_UNSURE_PODS);
    if (edge->is_to_pod) count_pod(edge, true);
    edge->to_parent = &edge->child->parents;
    edge->next_parent = *edge->to_parent;
    if (edge->next_parent) edge->next_parent->to_parent = &edge->next_parent;
    *edge->to_parent = edge;
}

static void detach(ks_edge *edge) {
    if (edge->is_to_pod) count_pod(edge, false);
    leave_group(edge);
    *edge->to_parent = edge->next_parent;
    if (edge->next_parent) edge->next_parent->to_parent = edge->to_parent;
}

static void make_unsure(ks_node *pod) {
    pod->is_examined = false;
    for (ks_edge *edge = pod->parents; edge; edge = edge->next_parent) {
        if (edge->is_to_pod) ks_unsort(edge);
    }
}

/* An event tells of a pod by its uid or another key, and so does what the pod refers to. */
static void unsettle_subjects(const ks_node *node) {
    if (!ks_is_event(node->object) && !node->object->type->is_referred_to) return;
    for (const ks_edge *edge = node->parents; edge; edge = edge->next_parent) {
        make_unsure(edge->parent);
        if (edge->parent->object) continue;
        for (const ks_edge *alias = edge->parent->parents; alias; alias = alias->next_parent) {
            make_unsure(alias->parent);
        }
    }
}

static ks_reference_edges ownerships_of(ks_arena *arena, const ks_object *object) {
    ks_reference_edges edges = {0};
    KS_EACH(ks_owner, owner, object->meta.owners) {
        if (ks_is_event(object)) break;
        *(ks_reference_edge *)KS_ADD(arena, edges) =
            (ks_reference_edge){owner->uid, true, .is_ownership = true};
    }
    return edges;
}

static ks_reference_edges edges_of(ks_arena *arena, const ks_object *object) {
    ks_reference_edges edges = ownerships_of(arena, object);
    if (object->type->edges) object->type->edges(arena, object, &edges);
    return edges;
}

static void forget_samples(ks_graph *graph, ks_node *node) {
    if (!node->has_samples) return;
    node->has_samples = false;
    for (ks_samples *one = ks_index_from(&graph->samples, 0), *next; one; one = next) {
        next = ks_index_from(&graph->samples, one->link.row + 1);
        if (one->node == node) ks_index_delete(&graph->samples, one);
    }
}

static bool declare(ks_graph *graph, ks_node *node, ks_edges *own, ks_reference_edges edges) {
    if (edges.count && !(own->items = calloc(edges.count, sizeof(ks_edge)))) return false;
    KS_EACH(ks_reference_edge, wanted, edges) {
        if (wanted->key.size == 0) continue;
        ks_node *other = ks_graph_find(graph, wanted->key);
        if (!other && !(other = new_node(graph, wanted->key))) return false;
        if (other == node) continue;
        bool is_to_pod = wanted->is_ownership && ks_is_pod(node->object);
        if (is_to_pod && !other->pods && !(other->pods = calloc(1, sizeof(ks_pods)))) return false;
        ks_edge *edge = &own->items[own->count++];
        edge->parent = wanted->explains_it ? other : node;
        edge->child = wanted->explains_it ? node : other;
        edge->is_ownership = wanted->is_ownership;
        edge->is_witness = wanted->is_witness;
        edge->is_to_pod = is_to_pod;
        attach(edge);
        forget_samples(graph, edge->parent);
        if (wanted->is_ownership) note_absent(graph, other);
    }
    return true;
}

static void retract(ks_graph *graph, const ks_node *node, ks_edges *own) {
    for (size_t i = 0; i < own->count; i++) {
        ks_edge *edge = &own->items[i];
        detach(edge);
        forget_samples(graph, edge->parent);
        free_if_unused(graph, edge->parent == node ? edge->child : edge->parent);
    }
    free(own->items);
    *own = (ks_edges){0};
}

ks_node *ks_graph_add(ks_graph *graph, ks_arena *arena, const ks_object *object) {
    ks_reference_edges edges = edges_of(arena, object), to_selectors = {0};
    graph->has_new_selector |= !ks_add_selector_edges(graph, arena, object, &edges);
    if (!graph->has_new_selector) ks_add_selected_edges(graph, arena, object, &to_selectors);
    ks_node *node = ks_graph_find(graph, object->meta.uid);
    if (!node || node->object) node = new_node(graph, node ? (ks_text){0} : object->meta.uid);
    if (!node) return NULL;
    node->object = object;
    node->is_examined = false;
    graph->flawed_count += object->flaws.count > 0;
    ks_forget_absent(node);
    if (!declare(graph, node, &node->declared, edges) ||
        !declare(graph, node, &node->to_selectors, to_selectors)) {
        ks_graph_remove(graph, node);
        return NULL;
    }
    unsettle_subjects(node);
    return node;
}

void ks_graph_remove(ks_graph *graph, ks_node *node) {
    unsettle_subjects(node);
    retract(graph, node, &node->declared);
    retract(graph, node, &node->to_selectors);
    graph->flawed_count -= node->object->flaws.count > 0;
    node->object = NULL;
    free_if_unused(graph, node);
}

void ks_graph_free(ks_graph *graph) {
    ks_index_free(&graph->nodes, clear_node);
    ks_index_free(&graph->key_sets, NULL);
    ks_index_free(&graph->samples, NULL);
    *graph = (ks_graph){0};
}

typedef KS_LIST(ks_node *) nodes;

void ks_join_selectors(ks_graph *graph, ks_arena *arena) {
    if (!graph->has_new_selector) return;
    ks_renew_key_sets(graph, arena);
    nodes labelled = {0};
    KS_EACH_IN_INDEX(ks_node, node, &graph->nodes) {
        if (node->object && node->object->type->pod_labels)
            *(ks_node **)ks_list_add(arena, &labelled, sizeof(ks_node *)) = node;
    }
    const ks_arena mark = *arena;
    for (size_t i = 0; i < labelled.count; i++) {
        ks_node *node = labelled.items[i];
        ks_reference_edges edges = {0};
        ks_add_selected_edges(graph, arena, node->object, &edges);
        retract(graph, node, &node->to_selectors);
        if (!declare(graph, node, &node->to_selectors, edges)) ks_allocated(arena, NULL);
        ks_arena_rewind(arena, mark);
    }
    graph->has_new_selector = false;
}

/* Ownership may run in a circle, or part and join again. */
static void visit(const ks_graph *graph, ks_arena *arena, nodes *found, ks_node *node) {
    if (!node || node->last_visit == graph->visits) return;
    node->last_visit = graph->visits;
    *(ks_node **)ks_list_add(arena, found, sizeof(ks_node *)) = node;
}

static ks_texts keys_above(ks_graph *graph, ks_arena *arena, const ks_object *object,
                           bool only_owners) {
    ks_reference_edges edges = (only_owners ? ownerships_of : edges_of)(arena, object);
    if (!only_owners) ks_add_selected_edges(graph, arena, object, &edges);
    nodes found = {0};
    ks_texts keys = {0};
    graph->visits++;
    KS_EACH(ks_reference_edge, edge, edges) {
        if (!edge->explains_it || edge->key.size == 0) continue;
        ks_node *parent = ks_graph_find(graph, edge->key);
        if (!parent) ks_texts_add(arena, &keys, edge->key);
        if (edge->is_witness && parent && parent->others && parent->others->next_child) continue;
        visit(graph, arena, &found, parent);
    }
    for (size_t i = 0; i < found.count; i++) {
        ks_texts_add(arena, &keys, found.items[i]->key);
        for (const ks_edge *edge = found.items[i]->parents; edge; edge = edge->next_parent) {
            if (edge->is_ownership || !(only_owners || edge->is_witness))
                visit(graph, arena, &found, edge->parent);
        }
    }
    return keys;
}

ks_texts ks_keys_above(ks_graph *graph, ks_arena *arena, const ks_object *object) {
    return keys_above(graph, arena, object, false);
}

ks_texts ks_owners_above(ks_graph *graph, ks_arena *arena, const ks_object *object) {
    return keys_above(graph, arena, object, true);
}

static bool leads_below(const ks_edge *edge) {
    return edge->is_ownership || (edge->child->object && ks_is_event(edge->child->object));
}

ks_objects ks_objects_below(ks_graph *graph, ks_arena *arena, const ks_object *object) {
    nodes found = {0};
    graph->visits++;
    visit(graph, arena, &found, ks_graph_find(graph, object->meta.uid));
    ks_objects below = {0};
    for (size_t i = 0; i < found.count; i++) {
        if (i > 0 && found.items[i]->object) ks_objects_add(arena, &below, found.items[i]->object);
        for (int group = 0; group < KS_CHILD_GROUPS; group++) {
            const ks_edge *edge = ks_first_child(found.items[i], group);
            for (; edge; edge = edge->next_child) {
                if (leads_below(edge)) visit(graph, arena, &found, edge->child);
            }
        }
    }
    return below;
}
