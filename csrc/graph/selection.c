#include "graph/selection.h"

/* The labels that some pods, or else workloads' templates, of a namespace have or must have. */
typedef struct {
    ks_text namespace;
    bool is_of_pods;
    ks_map labels;
} selection;

/* The keys of one or more selectors. It is filed under one of them, and only by its hash: a set
 * that is met by chance gives a pod an edge that leads nowhere. */
typedef struct {
    ks_link link;
    bool is_in_use;
    ks_texts keys;
} key_set;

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

/* It has no labels if the object selects none of those. */
static selection selection_of(ks_arena *arena, const ks_object *object, bool is_of_pods) {
    selection made = {object->meta.namespace, is_of_pods, {0}};
    ks_map selector = object->type->selects ? object->type->selects(object) : (ks_map){0};
    KS_EACH(ks_pair, label, selector) {
        if (is_of_pods || !is_added_by_controller(label->key))
            *(ks_pair *)KS_ADD(arena, made.labels) = *label;
    }
    return made;
}

static ks_text namespace_key(ks_arena *arena, ks_text namespace, bool are_pods) {
    return ks_format(arena, are_pods ? "pods/%t" : "templates/%t", namespace);
}

static ks_text key_of(ks_arena *arena, selection s) {
    ks_texts parts = {0};
    ks_texts_add(arena, &parts, namespace_key(arena, s.namespace, s.is_of_pods));
    KS_EACH(ks_pair, label, s.labels) {
        ks_texts_add(arena, &parts, label->key);
        ks_texts_add(arena, &parts, ks_either(label->value, ks_text_of("")));
    }
    return ks_join_unambiguously(arena, parts);
}

/* Templates matter only in that there is one, so a change below one concerns no Service. */
static void add_edge(ks_arena *arena, ks_reference_edges *edges, selection s, bool is_selected) {
    *(ks_reference_edge *)KS_ADD(arena, *edges) = (ks_reference_edge){
        key_of(arena, s), is_selected, .is_witness = is_selected && !s.is_of_pods};
}

static uint64_t hash_of(const ks_graph *graph, selection s, ks_text key) {
    return ks_hash(key, ks_hash(s.namespace, (uintptr_t)graph + s.is_of_pods));
}

static bool has_keys_of(const key_set *set, ks_map labels) {
    if (set->keys.count != labels.count) return false;
    for (size_t i = 0; i < labels.count; i++) {
        if (!ks_same(set->keys.items[i], labels.items[i].key)) return false;
    }
    return true;
}

/* If there is none, `place` is the hash of the key that has the fewest sets. */
static key_set *find_key_set(const ks_graph *graph, selection s, uint64_t *place) {
    size_t fewest = SIZE_MAX;
    KS_EACH(ks_pair, label, s.labels) {
        uint64_t hash = hash_of(graph, s, label->key);
        size_t count = 0;
        key_set *set = ks_index_find(&graph->key_sets, hash);
        for (; set; set = ks_index_find_next(&graph->key_sets, set), count++) {
            if (has_keys_of(set, s.labels)) return set;
        }
        if (count < fewest) *place = hash, fewest = count;
    }
    return NULL;
}

static void use_key_set(ks_graph *graph, ks_arena *arena, selection s) {
    uint64_t hash = 0;
    key_set *set = find_key_set(graph, s, &hash);
    if (!set) {
        size_t size = sizeof *set;
        KS_EACH(ks_pair, label, s.labels) size += sizeof(ks_text) + label->key.size;
        set = ks_allocated(arena, ks_index_add(&graph->key_sets, hash, size));
        set->keys.items = (ks_text *)(set + 1);
        char *bytes = (char *)(set->keys.items + s.labels.count);
        KS_EACH(ks_pair, label, s.labels) {
            if (label->key.size) memcpy(bytes, label->key.data, label->key.size);
            set->keys.items[set->keys.count++] = (ks_text){bytes, label->key.size};
            bytes += label->key.size;
        }
    }
    set->is_in_use = true;
}

void ks_renew_key_sets(ks_graph *graph, ks_arena *arena) {
    const ks_arena mark = *arena;
    KS_EACH_IN_INDEX(key_set, set, &graph->key_sets) set->is_in_use = false;
    KS_EACH_IN_INDEX(const ks_node, node, &graph->nodes) {
        for (int is_of_pods = 0; node->object && is_of_pods <= 1; is_of_pods++) {
            selection s = selection_of(arena, node->object, is_of_pods);
            if (s.labels.count) use_key_set(graph, arena, s);
        }
        ks_arena_rewind(arena, mark);
    }
    for (key_set *set = ks_index_from(&graph->key_sets, 0), *next; set; set = next) {
        next = ks_index_from(&graph->key_sets, set->link.row + 1);
        if (!set->is_in_use) ks_index_delete(&graph->key_sets, set);
    }
}

bool ks_add_selector_edges(const ks_graph *graph, ks_arena *arena, const ks_object *object,
                           ks_reference_edges *edges) {
    bool are_known = true;
    for (int is_of_pods = 0; is_of_pods <= 1; is_of_pods++) {
        selection s = selection_of(arena, object, is_of_pods);
        if (s.labels.count == 0) continue;
        add_edge(arena, edges, s, false);
        are_known &= find_key_set(graph, s, &(uint64_t){0}) != NULL;
    }
    return are_known;
}

/* Empty unless it has them all. Both are usually sorted, so each search goes on from the last. */
static ks_map labels_with(ks_arena *arena, ks_map labels, ks_texts keys) {
    ks_map found = {0};
    size_t at = 0;
    KS_EACH(ks_text, key, keys) {
        for (size_t tried = 1; !ks_same(labels.items[at].key, *key); tried++) {
            if (tried == labels.count) return (ks_map){0};
            at = (at + 1) % labels.count;
        }
        *(ks_pair *)KS_ADD(arena, found) = labels.items[at];
    }
    return found;
}

void ks_add_selected_edges(const ks_graph *graph, ks_arena *arena, const ks_object *object,
                           ks_reference_edges *edges) {
    if (graph->key_sets.count == 0 || !object->type->pod_labels) return;
    ks_map labels = object->type->pod_labels(object);
    selection s = {object->meta.namespace, ks_is_pod(object), {0}};
    if (graph->files_labels && labels.count)
        ks_add_edge(arena, edges, namespace_key(arena, s.namespace, s.is_of_pods), true);
    KS_EACH(ks_pair, label, labels) {
        const key_set *set = ks_index_find(&graph->key_sets, hash_of(graph, s, label->key));
        for (; set; set = ks_index_find_next(&graph->key_sets, set)) {
            s.labels = labels_with(arena, labels, set->keys);
            if (s.labels.count) add_edge(arena, edges, s, true);
        }
    }
}

static const ks_edge *first_under(ks_graph *graph, ks_arena *arena, ks_text key) {
    ks_join_selectors(graph, arena);
    return ks_first_child(ks_graph_find(graph, key), KS_OTHER_CHILDREN);
}

const ks_edge *ks_first_selected(ks_graph *graph, ks_arena *arena, const ks_object *selecting,
                                 bool are_pods) {
    selection s = selection_of(arena, selecting, are_pods);
    return s.labels.count ? first_under(graph, arena, key_of(arena, s)) : NULL;
}

ks_objects ks_labelled_beside(ks_graph *graph, ks_arena *arena, const ks_object *object,
                              bool are_pods) {
    enum { MOST = 500 };
    graph->has_new_selector |= !graph->files_labels;
    graph->files_labels = true;
    ks_text key = namespace_key(arena, object->meta.namespace, are_pods);
    ks_objects found = {0};
    for (const ks_edge *edge = first_under(graph, arena, key); edge && found.count < MOST;
         edge = edge->next_child) {
        if (edge->child->object) ks_objects_add(arena, &found, edge->child->object);
    }
    return found;
}
