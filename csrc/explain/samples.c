#include "explain/samples.h"

#include "model/lookup.h"

enum { MOST_KEPT = 64 };

static ks_text likeness_of(ks_arena *arena, const ks_object *object, ks_aspect aspect) {
    ks_texts parts = {0};
    KS_EACH(ks_text, key, aspect.label_keys)
        ks_texts_add(arena, &parts, ks_map_find(object->meta.labels, *key));
    aspect.add_fields(arena, object, &parts);
    return ks_join_unambiguously(arena, parts);
}

static ks_objects choose(ks_arena *arena, ks_objects all, ks_aspect aspect) {
    ks_texts forwards = {0}, backwards = {0};
    for (size_t i = 0; i < all.count; i++)
        ks_texts_add(arena, &forwards, likeness_of(arena, all.items[i], aspect));
    for (size_t i = all.count; i > 0; i--) ks_texts_add(arena, &backwards, forwards.items[i - 1]);
    const bool *has_earlier = ks_find_repeats(arena, forwards);
    const bool *has_later = ks_find_repeats(arena, backwards);
    ks_objects chosen = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (!has_earlier[i] || !has_later[all.count - 1 - i])
            ks_objects_add(arena, &chosen, all.items[i]);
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
