/* Which scope serves each of a query's targets, and which of its objects are the members. */
#include "store/query.h"

#include "kinds/registry.h"
#include "model/lookup.h"

ks_target *ks_add_target(ks_store_query *query, ks_arena *arena, ks_target target,
                         ks_demand demand) {
    ks_selector *s = &target.selector;
    ks_text *texts[] = {&s->namespace, &s->name,       &s->labels, &s->fields,
                        &s->owner,     &target.plural, NULL};
    size_t size = sizeof target + ks_size_of(texts);
    target.demanded = ks_demand_scope(query->store, arena, demand);
    /* Until it follows a scope, any hash will do that spreads targets out. */
    ks_target *kept =
        ks_allocated(arena, ks_index_add(&query->targets, query->targets.count, size));
    ks_move_texts(texts, kept + 1);
    target.link = kept->link;
    *kept = target;
    query->next_to_bind = 0;
    ks_ring_init(&kept->members, NULL);
    return kept;
}

static void take_state(ks_store_query *query, ks_member *member, const ks_entry *entry) {
    ks_assign(&member->record, entry->record);
    ks_assign(&member->before, entry->before);
    if (!query->follows) member->id = entry->position;
    free(member->own_terms);
    member->own_terms = NULL;
    member->has_changed = true;
    ks_mark_dirty(query, member);
}

/* Whether an object is an item turns on its owners. */
static void mark_owned(ks_store_query *query, ks_arena *arena, const ks_object *owner) {
    ks_objects below = ks_objects_below(&query->store->graph, arena, owner);
    for (size_t i = 0; i < below.count; i++) {
        ks_member *member = ks_member_with(query, below.items[i]->meta.uid);
        if (member) ks_mark_dirty(query, member);
    }
}

/* What is left for us to match. The server has applied the selectors of the target's own scope. */
static ks_selector local_selector(const ks_target *target) {
    ks_selector selector = target->selector, served = target->scope->selector;
    if (ks_same(selector.namespace, served.namespace)) selector.namespace.size = 0;
    if (ks_same(selector.labels, served.labels)) selector.labels.size = 0;
    if (ks_same(selector.fields, served.fields)) selector.fields.size = 0;
    return selector;
}

/* An object that a report's selectors pass over still speaks for what it owns. */
static ks_selector membership_of(const ks_target *target) {
    ks_selector selector = local_selector(target);
    return target->purpose == KS_ITEMS ? (ks_selector){.namespace = selector.namespace} : selector;
}

static void offer(ks_store_query *query, ks_arena *arena, ks_target *target, const ks_entry *entry,
                  bool is_match) {
    const ks_object *object = &entry->record->object;
    ks_member *member = query->follows ? ks_member_for(query, target, object) : NULL;
    if (!member && !is_match) return;
    ks_selector selector = local_selector(target);
    bool is_selected =
        target->purpose != KS_ITEMS || ks_selects_record(arena, &selector, entry->record);
    bool is_deleted = entry->is_deleted || !is_match;
    bool changes_owned = !member || is_deleted || object->type->takes_scripts;
    if (!member) member = ks_add_member(query, arena, target, object);
    member->is_selected = is_selected;
    member->is_deleted = is_deleted;
    take_state(query, member, entry);
    ks_join_siblings(query, arena, member);
    if (changes_owned && target->purpose == KS_ITEMS && query->has_caught_up)
        mark_owned(query, arena, object);
}

/* A pod that had ended stays a member when it has left the graph. */
void ks_note_end(ks_store_query *query, const ks_entry *job) {
    ks_text uid = job->record->object.meta.uid;
    ks_member *member = query ? ks_first_sibling(query, uid) : NULL;
    for (; member; member = ks_ring_next(&member->links->in_siblings)) {
        const ks_owner *controller = ks_controller_of(&member->record->object);
        if (!controller || !ks_same(controller->uid, uid)) continue;
        if (job->is_deleted) ks_assign(&member->deleted_job, job->record);
        ks_mark_dirty(query, member);
    }
}

static uint64_t hash_of(const ks_scope *scope, ks_text name) {
    return ks_hash(name, (uintptr_t)scope);
}

void ks_note_candidate(ks_store_query *query, ks_arena *arena, const ks_entry *entry) {
    ks_text names[] = {{0}, entry->record->object.meta.name};
    for (size_t i = 0; query && i < KS_COUNT(names); i++) {
        ks_target *target = ks_index_find(&query->targets, hash_of(entry->scope, names[i]));
        for (; target; target = ks_index_find_next(&query->targets, target)) {
            if (target->scope != entry->scope) continue;
            ks_selector selector = membership_of(target);
            offer(query, arena, target, entry, ks_selects_record(arena, &selector, entry->record));
        }
    }
}

static void unbind(const ks_store_query *query, ks_target *target) {
    if (!target->scope || !query->follows) return;
    target->scope->followed_targets--;
    target->scope = NULL;
}

/* Members that it had from another scope are deleted, unless this one has them too. */
static void leave_scope(ks_store_query *query, ks_target *target) {
    KS_EACH_IN_RING(ks_member, member, &target->members, links->in_target) {
        if (member->is_deleted) continue;
        member->is_deleted = member->has_changed = member->may_skip = true;
        ks_mark_dirty(query, member);
    }
    unbind(query, target);
}

static void select_members(ks_store_query *query, ks_arena *arena, ks_target *target) {
    ks_selector selector = membership_of(target);
    ks_selection_free(&query->binding.selection);
    ks_select(&query->binding.selection, query->store, arena, target->scope, &selector);
    query->binding.target = target;
    query->binding.changes = query->store->changes;
}

/* A selection's entries last only until the store changes. A follower takes a second offer of one
 * as it would take an event, and any other query's answer is void by then. */
static void offer_next(ks_store_query *query, ks_arena *arena) {
    ks_target *target = query->binding.target;
    ks_selection *selection = &query->binding.selection;
    if (target->is_removed) ks_selection_free(selection);
    if (!target->is_removed && query->binding.changes != query->store->changes)
        select_members(query, arena, target);
    if (ks_match_next(selection, arena)) return;
    const ks_selected *match = ks_next_match(selection);
    if (match) {
        offer(query, arena, target, match->entry, true);
    } else {
        ks_selection_free(selection);
        query->binding.target = NULL;
    }
}

static void bind(ks_store_query *query, ks_arena *arena, ks_target *target, ks_scope *scope) {
    if (target->scope) leave_scope(query, target);
    if (query->follows) {
        ks_index_rehash(&query->targets, target, hash_of(scope, target->selector.name));
        scope->followed_targets++;
    }
    target->scope = scope;
    ks_selector selector = local_selector(target);
    const ks_kind *kind = ks_kind_named(scope->kind, scope->api_version);
    ks_raise_any(arena, ks_check_selector(arena, &selector, scope->kind, kind));
    select_members(query, arena, target);
}

void ks_remove_target(ks_store_query *query, ks_target *target) {
    unbind(query, target);
    target->is_removed = true;
    KS_EACH_IN_RING(ks_member, member, &target->members, links->in_target)
        ks_mark_dirty(query, member);
}

/* Says whether its scope has a new one. A target stays with a scope while that may be read. */
static bool take_answer(ks_store_query *query, ks_arena *arena, ks_target *target) {
    bool stays = target->scope && target->scope->coverage == KS_LISTED;
    ks_scope *scope = stays ? target->scope : ks_serving_scope(target->demanded);
    if (target->is_removed || scope->coverage < KS_LISTED) return false;
    if (scope == target->scope && scope->coverage == target->coverage) return false;
    bool gives_once = !query->follows && target->scope && target->coverage == KS_LISTED;
    if (scope != target->scope && !gives_once) bind(query, arena, target, scope);
    target->coverage = scope->coverage;
    target->is_announced = false;
    query->next_to_announce = 0;
    return true;
}

bool ks_bind_next(ks_store_query *query, ks_arena *arena) {
    ks_arena_reset(arena);
    if (query->binding.target) {
        offer_next(query, arena);
        return true;
    }
    while (query->next_to_bind < query->targets.count) {
        if (take_answer(query, arena, ks_index_from(&query->targets, query->next_to_bind++)))
            return true;
    }
    return false;
}

ks_target *ks_next_answered(ks_store_query *query) {
    while (query->next_to_announce < query->targets.count) {
        ks_target *target = ks_index_from(&query->targets, query->next_to_announce++);
        if (!target->scope || target->is_announced) continue;
        target->is_announced = true;
        return target;
    }
    return NULL;
}
