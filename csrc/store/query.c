/* Which objects are members of a query's targets, and which of them are to be examined again. */
#include "store/query.h"

#include "base/dictionary.h"
#include "kinds/registry.h"

static void free_member(void *item) {
    ks_member *member = item;
    ks_release(member->record);
    ks_release(member->before);
    free(member->own_terms);
    free(member->needs.items);
    free(member);
}

ks_target *ks_target_numbered(const ks_store_query *query, size_t id) {
    ks_target *target = NULL;
    if (id < query->target_table.size / sizeof(ks_target *))
        memcpy(&target, query->target_table.data + id * sizeof(ks_target *), sizeof(ks_target *));
    return target;
}

static void keep(void *item) { (void)item; }

void ks_query_free(ks_store_query *query) {
    if (query->store && query->store->follower == query) query->store->follower = NULL;
    ks_index_free(&query->members, free_member);
    ks_index_free(&query->targets, keep);
    for (size_t id = 0; ks_target_numbered(query, id); id++) free(ks_target_numbered(query, id));
    ks_buffer_free(&query->target_table);
    *query = (ks_store_query){0};
}

ks_target *ks_add_target(ks_store_query *query, ks_arena *arena, ks_target fields,
                         ks_demand demand) {
    ks_store *store = query->store;
    fields.id = query->target_table.size / sizeof(ks_target *);
    fields.demanded = ks_demand_scope(store, arena, demand);
    if (!ks_buffer_reserve(&query->target_table, sizeof(ks_target *)))
        store->fail(arena, (ks_text){0});
    ks_text *texts[] = {&fields.selector.namespace, &fields.selector.name, &fields.selector.labels,
                        &fields.selector.fields};
    ks_target *target =
        ks_store_allocate(store, arena, sizeof *target + ks_size_of(texts, KS_COUNT(texts)));
    ks_move_texts(texts, KS_COUNT(texts), target + 1);
    *target = fields;
    ks_buffer_append(&query->target_table, (ks_text){(char *)&target, sizeof(ks_target *)});
    query->has_new_targets = true;
    return target;
}

static void mark_dirty(ks_store_query *query, ks_member *member) {
    member->may_skip |= query->is_listing;
    if (member->is_dirty) return;
    member->is_dirty = true;
    member->next_dirty = NULL;
    *(query->last_dirty ? &query->last_dirty->next_dirty : &query->first_dirty) = member;
    query->last_dirty = member;
}

ks_member *ks_next_dirty(ks_store_query *query) {
    ks_member *spent = query->spent, *member = query->first_dirty;
    if (spent && !spent->is_dirty) {
        *(spent->previous ? &spent->previous->next : &query->first) = spent->next;
        *(spent->next ? &spent->next->previous : &query->last) = spent->previous;
        ks_index_remove(&query->members, spent);
        free_member(spent);
    }
    query->spent = NULL;
    if (!member) return NULL;
    if (!(query->first_dirty = member->next_dirty)) query->last_dirty = NULL;
    member->is_dirty = false;
    return member;
}

static ks_text key_of(const ks_object *object) {
    return ks_either(object->meta.uid, object->meta.name);
}

static ks_member *first_under(const ks_store_query *query, ks_text key) {
    return ks_index_find(&query->members, ks_hash(key, query));
}

ks_member *ks_member_with(const ks_store_query *query, ks_text uid) {
    ks_member *member = first_under(query, uid);
    while (member && (member->is_deleted || !ks_same(member->record->object.meta.uid, uid)))
        member = ks_index_next(member);
    return member;
}

static ks_member *member_for(const ks_store_query *query, const ks_target *target,
                             const ks_object *object) {
    ks_member *member = first_under(query, key_of(object));
    for (; member; member = ks_index_next(member)) {
        const ks_metadata *meta = &member->record->object.meta;
        if ((!target || member->target == target) && ks_same(meta->uid, object->meta.uid) &&
            ks_same(meta->name, object->meta.name) &&
            ks_same(meta->namespace, object->meta.namespace))
            break;
    }
    return member;
}

ks_member *ks_first_member(const ks_store_query *query, const ks_object *object) {
    return member_for(query, NULL, object);
}

static ks_member *new_member(ks_store_query *query, ks_arena *arena, ks_target *target,
                             const ks_entry *entry) {
    ks_member *member = ks_store_allocate(query->store, arena, sizeof *member);
    ks_store_index(query->store, arena, &query->members, member,
                   ks_hash(key_of(&entry->record->object), query));
    member->target = target;
    member->id = ++query->member_count;
    member->is_new = true;
    member->previous = query->last;
    *(query->last ? &query->last->next : &query->first) = member;
    return query->last = member;
}

static void take_state(ks_store_query *query, ks_member *member, const ks_entry *entry) {
    ks_record *record = ks_retain(entry->record), *before = ks_retain(entry->before);
    ks_release(member->record);
    ks_release(member->before);
    free(member->own_terms);
    member->position = entry->position;
    member->record = record;
    member->before = before;
    member->own_terms = NULL;
    member->has_changed = true;
    mark_dirty(query, member);
}

/* Whether an object is an item turns on its owners. */
static void mark_owned(ks_store_query *query, ks_arena *arena, const ks_object *owner) {
    ks_graph *graph = &query->store->graph;
    ks_nodes below = ks_nodes_below(graph, arena, ks_graph_find(graph, owner->meta.uid));
    for (size_t i = 0; i < below.count; i++) {
        ks_member *member = ks_member_with(query, below.items[i]->key);
        if (member) mark_dirty(query, member);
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
    ks_member *member = query->follows ? member_for(query, target, object) : NULL;
    if (!member && !is_match) return;
    ks_selector selector = local_selector(target);
    bool is_selected = target->purpose != KS_ITEMS ||
                       ks_store_selects(query->store, arena, &selector, entry->record);
    bool is_deleted = entry->is_deleted || !is_match;
    bool changes_owned = !member || is_deleted || object->type->takes_scripts;
    if (!member) member = new_member(query, arena, target, entry);
    member->is_selected = is_selected;
    member->is_deleted = is_deleted;
    take_state(query, member, entry);
    if (changes_owned && target->purpose == KS_ITEMS && query->has_caught_up)
        mark_owned(query, arena, object);
}

static size_t hash_of(const ks_scope *scope, ks_text name) { return ks_hash(name, scope); }

void ks_note_candidate(ks_store_query *query, ks_arena *arena, const ks_entry *entry) {
    ks_text names[] = {{0}, entry->record->object.meta.name};
    for (size_t i = 0; query && i < KS_COUNT(names); i++) {
        ks_target *target = ks_index_find(&query->targets, hash_of(entry->scope, names[i]));
        for (; target; target = ks_index_next(target)) {
            if (target->scope != entry->scope) continue;
            ks_selector selector = membership_of(target);
            offer(query, arena, target, entry,
                  ks_store_selects(query->store, arena, &selector, entry->record));
        }
    }
}

/* Its kind may be one through which a custom resource owns its workloads. */
static bool names_new_owner(const ks_graph *graph, const ks_object *object) {
    KS_EACH(ks_owner, owner, object->meta.owners) {
        const ks_node *node = ks_graph_find(graph, owner->uid);
        if (node && node == graph->absent_owners &&
            !ks_kind_named(owner->kind, owner->api_version)->is_workload)
            return true;
    }
    return false;
}

bool ks_note_relative(ks_store_query *query, ks_arena *arena, const ks_object *object) {
    if (!query || !query->first) return false;
    bool explains_any = false;
    ks_texts keys = ks_keys_above(&query->store->graph, arena, object);
    KS_EACH(ks_text, key, keys) {
        for (ks_member *member = first_under(query, *key); member; member = ks_index_next(member)) {
            if (member->target->purpose < KS_DIAGNOSES) continue;
            mark_dirty(query, member);
            explains_any = true;
        }
    }
    query->has_new_owner |=
        !query->store->is_closed_world && names_new_owner(&query->store->graph, object);
    return explains_any;
}

static void unbind(ks_store_query *query, ks_target *target) {
    if (!target->scope || !query->follows) return;
    ks_index_remove(&query->targets, target);
    target->scope->followed_targets--;
    target->scope = NULL;
}

/* Members that it had from another scope are deleted, unless this one has them too. */
static void bind(ks_store_query *query, ks_arena *arena, ks_target *target, ks_scope *scope) {
    for (ks_member *member = target->scope ? query->first : NULL; member; member = member->next) {
        if (member->target != target || member->is_deleted) continue;
        member->is_deleted = member->has_changed = member->may_skip = true;
        mark_dirty(query, member);
    }
    unbind(query, target);
    if (query->follows &&
        !ks_index_add(&query->targets, target, hash_of(scope, target->selector.name)))
        query->store->fail(arena, (ks_text){0});
    scope->followed_targets += query->follows;
    target->scope = scope;
    ks_selector selector = local_selector(target);
    ks_text problem = ks_check_selector(arena, &selector, scope->kind,
                                        ks_kind_named(scope->kind, scope->api_version));
    if (problem.size) query->store->fail(arena, problem);
    selector = membership_of(target);
    ks_entries entries = ks_store_select(query->store, arena, scope, &selector);
    for (size_t i = 0; i < entries.count; i++) offer(query, arena, target, entries.items[i], true);
}

void ks_remove_target(ks_store_query *query, ks_target *target) {
    unbind(query, target);
    target->is_removed = true;
    for (ks_member *member = query->first; member; member = member->next) {
        if (member->target == target) mark_dirty(query, member);
    }
}

/* A target stays with its scope for as long as that may be read. */
static void bind_targets(ks_store_query *query, ks_arena *arena) {
    ks_target *target;
    for (size_t id = 0; (target = ks_target_numbered(query, id)) != NULL; id++) {
        bool stays = target->scope && target->scope->coverage == KS_LISTED;
        ks_scope *scope = stays ? target->scope : ks_serving_scope(target->demanded);
        if (target->is_removed || scope->coverage < KS_LISTED) continue;
        if (scope == target->scope && scope->coverage == target->coverage) continue;
        ks_arena_reset(arena);
        bool gives_once = !query->follows && target->scope && target->coverage == KS_LISTED;
        if (scope != target->scope && !gives_once) bind(query, arena, target, scope);
        target->coverage = scope->coverage;
        target->is_announced = false;
        query->next_to_announce = 0;
    }
}

ks_target *ks_next_answered(ks_store_query *query) {
    ks_target *target;
    while ((target = ks_target_numbered(query, query->next_to_announce)) != NULL) {
        query->next_to_announce++;
        if (!target->scope || target->is_announced) continue;
        target->is_announced = true;
        break;
    }
    return target;
}

uint64_t ks_answers_to(const ks_member *member) {
    uint64_t answers = 0;
    for (size_t i = 0; i < member->needs.count; i++) {
        ks_coverage coverage = ks_serving_scope(member->needs.items[i])->coverage;
        if (coverage >= KS_LISTED) answers += coverage == KS_LISTED ? 1 : (uint64_t)1 << 32;
    }
    return answers;
}

void ks_refresh(ks_store_query *query, ks_context *context) {
    bool has_answers = query->answers != query->store->answers;
    if (has_answers || query->has_new_targets) bind_targets(query, context->arena);
    query->answers = query->store->answers;
    query->has_new_targets = false;
    bool is_due = query->follows && context->now >= ks_or(query->next_due, INT64_MAX);
    if (!has_answers && !is_due && !query->has_new_owner) return;
    if (is_due) query->next_due = (ks_int){0};
    for (ks_member *member = query->first; member; member = member->next) {
        bool has_time_passed = is_due && context->now >= ks_or(member->due, INT64_MAX);
        if (has_time_passed || (has_answers && member->answers != ks_answers_to(member)) ||
            (query->has_new_owner && member->record->object.type->owns_anything)) {
            mark_dirty(query, member);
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
    if (order == 0) order = ks_alphabetical_order(one->name, other->name);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

void ks_queue_all(ks_store_query *query, ks_arena *arena) {
    while (ks_next_dirty(query)) continue;
    ks_member **members = ks_allocate(arena, query->members.count * sizeof(ks_member *));
    size_t count = 0, items = 0;
    for (ks_member *member = query->first; member; member = member->next) {
        items += member->target->purpose == KS_ITEMS;
        members[count++] = member;
    }
    if (items) qsort(members, count, sizeof(ks_member *), item_order);
    for (size_t i = 0; i < count; i++) mark_dirty(query, members[i]);
}
