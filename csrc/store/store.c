/* How lists, watch events and dumps change a store. */
#include "store/store.h"

#include "graph/join.h"
#include "model/lookup.h"
#include "store/query.h"

static ks_text version_of(const ks_entry *entry) {
    return entry->record->object.meta.resource_version;
}

static bool is_same_version(const ks_entry *entry, const ks_record *record) {
    ks_text version = record->object.meta.resource_version;
    return entry->record == record || (version.size && ks_same(version, version_of(entry)));
}

ks_record *ks_compact(const ks_store *store, ks_arena *arena, ks_scope *scope, ks_record *record) {
    const ks_entry *entry = ks_entry_for(store, scope, &record->object);
    if (entry && is_same_version(entry, record)) return ks_retain(entry->record);
    if (record->bytes.size == 0) return ks_retain(record);
    if (!scope->dictionary) scope->dictionary = ks_retain(record);
    return ks_deflated(arena, record, scope->dictionary, &scope->eldest);
}

/* A pod that is first seen failed may have been so before its deletion, which must not be lost. */
static void note_deletion(ks_entry *entry, ks_record *previous) {
    const ks_object *pod = &entry->record->object;
    if (!ks_is_pod(pod) || !(entry->is_deleted || ks_is_deleting(pod))) return;
    entry->was_running |= !ks_pod_finished(pod) || ks_or(pod->meta.deletion_grace, 0) > 0;
    if (entry->is_leaving) return;
    entry->is_leaving = true;
    entry->was_seen_staying = previous != NULL;
    entry->before = ks_retain(previous || !ks_in_phase(pod, "Failed") ? previous : entry->record);
}

/* The kubelet keeps them in order of name. */
static bool has_new_run(const ks_object *before, const ks_object *pod) {
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++) {
        const ks_container_status *old = ks_container_at(before, i);
        if (c->state.running &&
            (!old || !old->state.running || ks_above(c->restarts, old->restarts)))
            return true;
    }
    return false;
}

static bool keeps_graph(const ks_store *store) { return store->has_graph || store->next_unshown; }

/* `entry` is the scope's for the object, or NULL. */
static void update(ks_store *store, ks_context *context, ks_scope *scope, ks_entry *entry,
                   ks_record *record, bool is_deleted) {
    if (entry && !is_deleted && is_same_version(entry, record)) return;
    ks_arena *arena = context->arena;
    ks_arena_reset(arena);
    store->is_changing = true;
    const ks_object *object = &record->object;
    bool has_ended = object->type->is_judged_by_outcome && (is_deleted || ks_has_ended(object));
    ks_record *previous = entry ? entry->record : NULL;
    bool is_new = !entry;
    if (entry) {
        entry->record = ks_retain(record);
    } else {
        entry = ks_add_entry(store, arena, scope, record);
    }
    entry->is_deleted = is_deleted;
    note_deletion(entry, previous);
    if (store->has_history && previous && has_new_run(&previous->object, object))
        entry->seen_starting = ks_int_of(context->now);
    ks_release(previous);
    store->changes++;
    if (scope->is_indexed) ks_update_postings(store, arena, entry);
    if (keeps_graph(store)) ks_show_newest(store, context, entry);
    ks_note_candidate(store->follower, arena, entry);
    if (has_ended) ks_note_end(store->follower, entry);
    if (store->observer && (!is_new || !is_deleted)) {
        ks_change_type type = is_deleted ? KS_DELETED : is_new ? KS_ADDED : KS_MODIFIED;
        store->observer->note_change(store->observer, arena, type, record);
    }

    /* A Job that fails deletes the pod that shows why. */
    bool explains_job = is_deleted && entry->node && entry->node->object->removed &&
                        ks_note_relative(store->follower, arena, entry->node->object);
    if (is_deleted && !explains_job) ks_delete_entry(store, arena, entry);
    store->is_changing = false;
}

void ks_store_apply(ks_store *store, ks_context *context, ks_scope *scope, ks_record *record,
                    bool is_deleted) {
    update(store, context, scope, ks_entry_for(store, scope, &record->object), record, is_deleted);
}

/* Marks the entries that a list has, and says whether each is at least as new as in the list. */
static bool mark_listed(const ks_store *store, const ks_scope *scope, ks_records records) {
    bool is_up_to_date = true;
    for (ks_entry *entry = scope->first; entry; entry = entry->next) entry->is_in_list = false;
    for (size_t i = 0; i < records.count; i++) {
        const ks_record *record = records.items[i];
        ks_text listed = record->object.meta.resource_version;
        ks_entry *entry = ks_entry_for(store, scope, &record->object);
        if (entry) entry->is_in_list = true;
        is_up_to_date &= entry && (is_same_version(entry, record) ||
                                   ks_is_later_version(version_of(entry), listed));
    }
    return is_up_to_date;
}

bool ks_store_lags(ks_store *store, ks_scope *scope, ks_records records, ks_text version) {
    bool lags = !mark_listed(store, scope, records);
    for (const ks_entry *entry = scope->first; entry && !lags; entry = entry->next)
        lags = !entry->is_in_list && !ks_is_later_version(version_of(entry), version);
    return lags;
}

void ks_delete_if_unlisted(ks_store *store, ks_context *context, ks_entry *entry) {
    if (!entry->is_in_list && !entry->is_deleted)
        update(store, context, entry->scope, entry, entry->record, true);
}

/* The wider scope has these objects too, so none of them is deleted. */
void ks_empty_scope(ks_store *store, ks_arena *arena, ks_scope *scope) {
    store->changes++;
    store->is_changing = true;
    for (ks_entry *entry = scope->first, *next; entry; entry = next) {
        next = entry->next;
        if (entry->is_deleted) continue;
        ks_entry *heir = ks_entry_for(store, ks_serving_scope(scope), &entry->record->object);
        if (heir && entry->was_seen_staying && !heir->was_seen_staying && heir->is_leaving) {
            ks_assign(&heir->before, entry->before);
            heir->was_seen_staying = true;
        }
        if (heir) heir->seen_starting = ks_max(heir->seen_starting, entry->seen_starting);
        if (heir) heir->was_running |= entry->was_running;
        ks_delete_entry(store, arena, entry);
        if (heir && keeps_graph(store)) ks_show_newest(store, &(ks_context){.arena = arena}, heir);
    }
    store->is_changing = false;
}

/* Only the copies that a server wrote have a version, and they are newer than any manifest. */
static bool is_older_copy(const ks_metadata *a, const ks_metadata *b) {
    if (b->resource_version.size) {
        return a->resource_version.size == 0 ||
               ks_is_later_version(b->resource_version, a->resource_version);
    }
    if (a->resource_version.size || ks_above(a->created, b->created)) return false;
    return ks_above(b->created, a->created) || ks_above(b->generation, a->generation);
}

ks_scope *ks_store_load(ks_store *store, ks_context *context, ks_record *record) {
    const ks_object *object = &record->object;
    ks_arena_reset(context->arena);
    ks_scope *scope = ks_scope_of_kind(store, context->arena, object->kind, object->api_version);
    ks_entry *copy = ks_entry_for(store, scope, object);
    if (copy && is_older_copy(&object->meta, &copy->record->object.meta)) return scope;
    if (copy) ks_delete_entry(store, context->arena, copy);
    update(store, context, scope, NULL, record, false);
    return scope;
}

void ks_store_absorb(ks_store *store, ks_context *context, const ks_store *other) {
    KS_EACH_IN_INDEX(const ks_entry, entry, &other->entries) {
        ks_record *record = other->has_graph ? entry->shown : entry->record;
        if (!record) continue;
        /* One list may have had only the metadata of what another had whole. */
        const ks_object *object = &record->object;
        ks_arena_reset(context->arena);
        const ks_entry *copy = ks_entry_for(
            store, ks_scope_of_kind(store, context->arena, object->kind, object->api_version),
            object);
        if (!copy || !is_same_version(copy, record) || record->bytes.size)
            ks_store_load(store, context, record);
    }
}

void ks_store_join(ks_store *store, ks_arena *arena) {
    size_t count = store->entries.count, i = 0;
    ks_objects objects = {ks_allocate(arena, count * sizeof(ks_object *)), count};
    KS_EACH_IN_INDEX(ks_entry, entry, &store->entries) objects.items[i++] = &entry->record->object;
    if (!ks_join_by_name(arena, objects)) return;
    i = 0;
    KS_EACH_IN_INDEX(ks_entry, entry, &store->entries) {
        ks_record *given = entry->record;
        const ks_object *joined = objects.items[i++];
        if (joined == &given->object) continue;
        entry->record = ks_new_record(arena, *joined, ks_json_in(arena, given), NULL);
        ks_release(given);
    }
}
