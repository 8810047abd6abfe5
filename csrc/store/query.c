/* A query's members, and which of them are to be examined again. */
#include "store/query.h"

#include "kinds/registry.h"
#include "model/copy.h"
#include "model/lookup.h"

static void clear_member(void *item) {
    ks_member *member = item;
    ks_release(member->record);
    ks_release(member->before);
    ks_release(member->deleted_job);
    free(member->own_terms);
    free(member->needs.items);
}

/* A store that has been freed has no follower. */
void ks_query_free(ks_store_query *query) {
    if (query->store && query->store->follower == query) {
        KS_EACH_IN_INDEX(ks_scope, scope, &query->store->scopes) scope->followed_targets = 0;
        query->store->follower = NULL;
    }
    ks_selection_free(&query->binding.selection);
    free(query->queue.members);
    ks_buffer_free(&query->scratch);
    ks_buffer_free(&query->queue.sorting.spare);
    ks_index_free(&query->members, clear_member);
    ks_index_free(&query->siblings, NULL);
    ks_index_free(&query->targets, NULL);
    *query = (ks_store_query){0};
}

static ks_text key_of(const ks_object *object) {
    return ks_either(object->meta.uid, object->meta.name);
}

/* The first member with a key, or the next after `member`; or NULL. */
static ks_member *next_under(const ks_store_query *query, ks_text key, ks_member *member) {
    do {
        member = member ? ks_index_find_next(&query->members, member)
                        : ks_index_find(&query->members, ks_hash(key, (uintptr_t)query));
    } while (member && !ks_same(key_of(&member->record->object), key));
    return member;
}

ks_member *ks_member_with(const ks_store_query *query, ks_text uid) {
    ks_member *member = next_under(query, uid, NULL);
    while (member && (member->is_deleted || member->record->object.meta.uid.size == 0))
        member = next_under(query, uid, member);
    return member;
}

ks_member *ks_member_for(const ks_store_query *query, const ks_target *target,
                         const ks_object *object) {
    for (ks_member *member = NULL; (member = next_under(query, key_of(object), member));) {
        const ks_metadata *meta = &member->record->object.meta;
        if ((!target || member->target == target) && ks_same(meta->uid, object->meta.uid) &&
            ks_same(meta->name, object->meta.name) &&
            ks_same(meta->namespace, object->meta.namespace))
            return member;
    }
    return NULL;
}

ks_member *ks_add_member(ks_store_query *query, ks_arena *arena, ks_target *target,
                         const ks_object *object) {
    uint64_t hash = ks_hash(key_of(object), (uintptr_t)query);
    size_t size = sizeof(ks_member) + (query->follows ? sizeof(ks_member_links) : 0);
    ks_member *member = ks_allocated(arena, ks_index_add(&query->members, hash, size));
    if (query->follows) {
        ks_ring_init(&member->links->in_target, member);
        ks_ring_init(&member->links->in_siblings, member);
        ks_ring_add(&target->members, &member->links->in_target);
    }
    member->target = target;
    member->id = ++query->member_count;
    member->is_new = true;
    query->needs_graph |= target->purpose >= KS_DIAGNOSES;
    return member;
}

static void leave_siblings(ks_store_query *query, ks_member_links *links) {
    ks_ring_remove(&links->in_siblings);
    if (links->siblings && !ks_ring_next(&links->siblings->members))
        ks_index_delete(&query->siblings, links->siblings);
    links->siblings = NULL;
}

void ks_join_siblings(ks_store_query *query, ks_arena *arena, ks_member *member) {
    if (!query->follows || !member->target->awaits_end) return;
    const ks_owner *controller = ks_controller_of(&member->record->object);
    leave_siblings(query, member->links);
    if (!controller) return;
    uint64_t hash = ks_hash(controller->uid, (uintptr_t)query);
    ks_siblings *siblings = ks_index_find(&query->siblings, hash);
    if (!siblings) {
        siblings = ks_allocated(arena, ks_index_add(&query->siblings, hash, sizeof *siblings));
        ks_ring_init(&siblings->members, NULL);
    }
    ks_ring_add(&siblings->members, &member->links->in_siblings);
    member->links->siblings = siblings;
}

ks_member *ks_first_sibling(const ks_store_query *query, ks_text controller_uid) {
    const ks_siblings *siblings =
        ks_index_find(&query->siblings, ks_hash(controller_uid, (uintptr_t)query));
    return siblings ? ks_ring_next(&siblings->members) : NULL;
}

static void delete_member(ks_store_query *query, ks_member *member) {
    if (query->follows) {
        ks_ring_remove(&member->links->in_target);
        leave_siblings(query, member->links);
    }
    clear_member(member);
    ks_index_delete(&query->members, member);
}

void ks_mark_dirty(ks_store_query *query, ks_member *member) {
    member->may_skip |= query->follows && query->store->commits;
    if (member->is_dirty) return;
    member->is_dirty = true;
    member->next_dirty = NULL;
    *(query->last_dirty ? &query->last_dirty->next_dirty : &query->first_dirty) = member;
    query->last_dirty = member;
}

ks_member *ks_next_dirty(ks_store_query *query) {
    ks_member *member = query->first_dirty;
    if (query->spent && !query->spent->is_dirty) delete_member(query, query->spent);
    query->spent = NULL;
    if (!member) return NULL;
    if (!(query->first_dirty = member->next_dirty)) query->last_dirty = NULL;
    member->is_dirty = false;
    if (query->first_dirty) {
        __builtin_prefetch(query->first_dirty->next_dirty);
        ks_prefetch_copy(&query->first_dirty->record->object);
    }
    return member;
}

/* Its kind may be one through which a custom resource owns its workloads. */
static bool names_new_owner(const ks_graph *graph, const ks_object *object) {
    KS_EACH(ks_owner, owner, object->meta.owners) {
        const ks_node *node = ks_graph_find(graph, owner->uid);
        if (node && node == graph->absent_owners &&
            ks_may_be_intermediate(ks_kind_named(owner->kind, owner->api_version)))
            return true;
    }
    return false;
}

bool ks_note_relative(ks_store_query *query, ks_arena *arena, const ks_object *object) {
    if (!query || query->members.count == 0) return false;
    bool explains_any = false;
    ks_texts keys = ks_keys_above(&query->store->graph, arena, object);
    KS_EACH(ks_text, key, keys) {
        for (ks_member *member = NULL; (member = next_under(query, *key, member));) {
            if (member->target->purpose < KS_DIAGNOSES) continue;
            ks_mark_dirty(query, member);
            explains_any = true;
        }
    }
    query->has_new_owner |=
        !query->store->is_closed_world && names_new_owner(&query->store->graph, object);
    return explains_any;
}

uint64_t ks_answers_to(const ks_member *member) {
    uint64_t answers = 0;
    for (size_t i = 0; i < member->needs.count; i++) {
        ks_coverage coverage = ks_serving_scope(member->needs.items[i])->coverage;
        if (coverage >= KS_LISTED) answers += coverage == KS_LISTED ? 1 : (uint64_t)1 << 32;
    }
    return answers;
}

bool ks_prepare_next(ks_store_query *query, ks_context *context) {
    if (query->answers != query->store->answers) {
        query->answers = query->store->answers;
        query->has_answers = true;
        query->next_to_bind = 0;
    }
    return ks_bind_next(query, context->arena) ||
           (query->needs_graph && ks_show_next(query->store, context));
}

void ks_refresh(ks_store_query *query, ks_context *context) {
    bool has_answers = query->has_answers;
    query->has_answers = false;
    bool is_due = query->follows && context->now >= ks_or(query->next_due, INT64_MAX);
    if (!has_answers && !is_due && !query->has_new_owner) return;
    if (is_due) query->next_due = (ks_int){0};
    KS_EACH_IN_INDEX(ks_member, member, &query->members) {
        bool has_time_passed = is_due && context->now >= ks_or(member->due, INT64_MAX);
        if (has_time_passed || (has_answers && member->answers != ks_answers_to(member)) ||
            (query->has_new_owner && member->record->object.type->owns_anything)) {
            ks_mark_dirty(query, member);
        } else {
            query->next_due = ks_min(query->next_due, member->due);
        }
    }
    query->has_new_owner = false;
}

static int item_order(const void *left, const void *right) {
    const ks_member *a = *(ks_member *const *)left, *b = *(ks_member *const *)right;
    const ks_metadata *one = &a->record->object.meta, *other = &b->record->object.meta;
    int order = ks_alphabetical_order(one->namespace, other->namespace);
    return order ? order : ks_alphabetical_order(one->name, other->name);
}

static void gather_members(ks_store_query *query, ks_arena *arena) {
    while (ks_next_dirty(query)) continue;
    ks_member **next = ks_allocated(arena, calloc(query->members.count + 1, sizeof(ks_member *)));
    query->queue.members = next;
    KS_EACH_IN_INDEX(ks_member, member, &query->members) {
        query->queue.has_items |= member->target->purpose == KS_ITEMS;
        *next++ = member;
    }
    query->queue.count = query->members.count;
}

/* An owner speaks for most of a report's members, and those need no place in the order. */
static void sift_next(ks_store_query *query, ks_context *context) {
    enum { AHEAD = 4 };
    ks_member **members = query->queue.members, *member = members[query->queue.sifted++];
    if (query->queue.sifted + AHEAD < query->queue.count)
        ks_prefetch_copy(&members[query->queue.sifted + AHEAD]->record->object);
    ks_arena_reset(context->arena);
    if (member->target->purpose == KS_ITEMS &&
        ks_item_role_of(query, context, member) == KS_NO_ITEM) {
        member->is_item = false;
    } else {
        members[query->queue.kept++] = member;
    }
}

bool ks_queue_next(ks_store_query *query, ks_context *context) {
    ks_arena *arena = context->arena;
    if (query->is_giving) return false;
    if (!query->queue.members) gather_members(query, arena);
    if (query->queue.sifted < query->queue.count) {
        sift_next(query, context);
        return true;
    }
    ks_sortable all = {query->queue.members, query->queue.kept, sizeof(ks_member *), item_order};
    if (query->queue.has_items && ks_sort_next(&query->queue.sorting, arena, all)) return true;
    for (size_t i = 0; i < all.count; i++) ks_mark_dirty(query, query->queue.members[i]);
    free(query->queue.members);
    query->queue.members = NULL;
    return query->is_giving = true;
}
