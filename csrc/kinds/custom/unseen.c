#include "kinds/custom/unseen.h"

#include "kinds/custom/fields.h"
#include "kinds/kind.h"

/* An edit to the workload that a Rollout refers to leaves its own generation as it was. */
static ks_text of_workload(ks_arena *arena, const ks_custom *own, ks_int generation) {
    ks_int seen = ks_int_parse(ks_string_at(&own->status, "workloadObservedGeneration"));
    if (!ks_has(seen) || !ks_has(generation) || ks_or(generation, 0) == ks_or(seen, 0))
        return (ks_text){0};
    return ks_format(arena, "Its workload's generation is %d, but latest observed generation is %d",
                     ks_or(generation, 0), ks_or(seen, 0));
}

/* An ExternalSecret has "GENERATION-HASH" of its last success. Some are never synced again. */
static ks_text of_secret(ks_arena *arena, const ks_object *object, const ks_custom *own) {
    ks_int seen = ks_int_parse(ks_before(ks_string_at(&own->status, "syncedResourceVersion"), "-"));
    if (!ks_is_behind(object, seen) || own->is_target_immutable ||
        ks_is(own->refresh_policy, "CreatedOnce") ||
        ks_is_among(own->refresh_interval, "0 0s 0m 0h 0m0s 0h0m0s"))
        return (ks_text){0};
    return ks_not_observed(arena, object, seen).message;
}

/* An Application repeats the source that it has compared. */
static ks_text of_source(ks_arena *arena, const ks_custom *own) {
    ks_text seen = ks_string_at(&own->status, "sync.comparedTo.source.targetRevision");
    if (!seen.size || !own->target_revision.size || ks_same(seen, own->target_revision))
        return (ks_text){0};
    return ks_format(arena, "Its targetRevision is %t, but its status is about %t",
                     own->target_revision, seen);
}

ks_text ks_unseen_edit(ks_arena *arena, const ks_object *object, bool is_done) {
    const ks_custom *own = object->own;
    ks_text edit = of_workload(arena, own, ks_int_parse(own->workload_generation));
    if (edit.size || !is_done) return edit;
    return ks_either(of_secret(arena, object, own), of_source(arena, own));
}

static ks_text workload_key(ks_arena *arena, const ks_object *object) {
    const ks_custom *own = object->own;
    if (!ks_is(own->workload_kind, ks_deployment_kind.name)) return (ks_text){0};
    return ks_key_of(
        arena, (ks_object_name){own->workload_kind, object->meta.namespace, own->workload_name});
}

void ks_edge_to_workload(ks_arena *arena, const ks_object *object, ks_reference_edges *edges) {
    ks_text key = workload_key(arena, object);
    if (key.size) ks_add_edge(arena, edges, key, false);
}

ks_text ks_unseen_edit_of_workload(const ks_query *q) {
    ks_arena *arena = q->context->arena;
    ks_text key = workload_key(arena, q->subject);
    if (key.size == 0) return key;
    ks_need_owned(q);
    const ks_object *workload = ks_newest_of(ks_objects_under(q, key, &ks_deployment_kind));
    return workload ? of_workload(arena, q->subject->own, workload->meta.generation) : (ks_text){0};
}
