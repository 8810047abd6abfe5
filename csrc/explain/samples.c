#include "explain/samples.h"

#include "model/lookup.h"

enum { MOST_KEPT = 64 };

typedef struct {
    ks_text likeness;
    size_t position;
} described;

static int likeness_order(const void *left, const void *right) {
    const described *a = left, *b = right;
    int order = ks_text_order(&a->likeness, &b->likeness);
    return order ? order : KS_ORDER(a->position, b->position);
}

static ks_text likeness_of(ks_arena *arena, const ks_object *object, ks_aspect aspect) {
    ks_texts parts = {0};
    KS_EACH(ks_text, key, aspect.label_keys)
        ks_texts_add(arena, &parts, ks_map_find(object->meta.labels, *key));
    aspect.add_fields(arena, object, &parts);
    return ks_join_unambiguously(arena, parts);
}

static ks_objects choose(ks_arena *arena, ks_objects all, ks_aspect aspect) {
    KS_LIST(described) sorted = {0};
    for (size_t i = 0; i < all.count; i++)
        *(described *)KS_ADD(arena, sorted) =
            (described){likeness_of(arena, all.items[i], aspect), i};
    KS_SORT(sorted, likeness_order);
    for (size_t i = 1; i + 1 < sorted.count; i++) {
        if (ks_same(sorted.items[i - 1].likeness, sorted.items[i + 1].likeness))
            all.items[sorted.items[i].position] = NULL;
    }
    ks_objects chosen = {all.items, 0};
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]) chosen.items[chosen.count++] = all.items[i];
    }
    return chosen;
}

static ks_samples *keep(const ks_query *q, uint64_t hash, ks_text question, ks_objects chosen) {
    ks_index *all = &q->graph->samples;
    if (all->count == MOST_KEPT) ks_index_delete(all, ks_index_from(all, 0));
    size_t size = chosen.count * sizeof(ks_object *);
    ks_samples *kept = ks_allocated(q->context->arena,
                                    ks_index_add(all, hash, sizeof *kept + size + question.size));
    kept->objects = (ks_objects){(const ks_object **)(kept + 1), chosen.count};
    if (size) memcpy(kept->objects.items, chosen.items, size);
    char *end = (char *)(kept->objects.items + chosen.count);
    kept->question = (ks_text){memcpy(end, question.data, question.size), question.size};
    return kept;
}

ks_objects ks_samples_under(const ks_query *q, ks_text key, ks_aspect aspect) {
    ks_arena *arena = q->context->arena;
    ks_node *node = ks_graph_find(q->graph, key);
    if (!node) return (ks_objects){0};
    ks_text question = aspect.has_name ? key
                                       : ks_format(arena, "%t by %t", key,
                                                   ks_join_unambiguously(arena, aspect.label_keys));
    uint64_t hash = ks_hash(question, (uintptr_t)q->graph);
    ks_samples *kept = ks_index_find(&q->graph->samples, hash);
    while (kept && !ks_same(kept->question, question))
        kept = ks_index_find_next(&q->graph->samples, kept);
    if (kept) return kept->objects;
    ks_objects all = ks_objects_under(q, key, NULL);
    kept = keep(q, hash, question, aspect.has_name ? all : choose(arena, all, aspect));
    kept->node = node;
    node->has_samples = true;
    return kept->objects;
}
