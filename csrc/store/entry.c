/* A store's entries, and which of them its graph shows. */
#include "store/store.h"

#include "kinds/registry.h"
#include "model/copy.h"
#include "model/lookup.h"
#include "rules/pod_cause.h"
#include "store/commit.h"
#include "store/query.h"

/* The same in all scopes of a kind, so that an object's entries can be found together. */
static uint64_t hash_of(const ks_store *store, ks_text kind, ks_text namespace, ks_text name) {
    return ks_hash(name, ks_hash(namespace, ks_hash(kind, (uintptr_t)store)));
}

ks_entry *ks_first_namesake(const ks_store *store, ks_text kind, ks_text namespace, ks_text name) {
    return name.size ? ks_index_find(&store->entries, hash_of(store, kind, namespace, name)) : NULL;
}

static ks_entry *entry_from(const ks_store *store, size_t row) {
    const ks_entry *ahead = ks_index_ahead(&store->entries, row);
    if (ahead) ks_prefetch_copy(&ahead->record->object);
    return ks_index_from(&store->entries, row);
}

/* A manifest has no uid, and stands for whichever object has its name. */
static bool is_same_object(const ks_object *a, const ks_object *b) {
    bool has_other_uid = a->meta.uid.size && b->meta.uid.size && !ks_same(a->meta.uid, b->meta.uid);
    return ks_same(a->meta.name, b->meta.name) && !has_other_uid &&
           ks_same(a->meta.namespace, b->meta.namespace) && a->type == b->type &&
           (!a->type->is_custom ||
            ks_same(ks_group_of(a->api_version), ks_group_of(b->api_version)));
}

ks_entry *ks_entry_for(const ks_store *store, const ks_scope *scope, const ks_object *object) {
    const ks_metadata *meta = &object->meta;
    ks_entry *entry = ks_first_namesake(store, scope->kind, meta->namespace, meta->name);
    while (entry && (entry->scope != scope || entry->is_deleted ||
                     !is_same_object(&entry->record->object, object)))
        entry = ks_index_find_next(&store->entries, entry);
    return entry;
}

ks_entry *ks_add_entry(ks_store *store, ks_arena *arena, ks_scope *scope, ks_record *record) {
    const ks_metadata *meta = &record->object.meta;
    uint64_t hash = hash_of(store, scope->kind, meta->namespace, meta->name);
    ks_entry *entry = ks_allocated(arena, ks_index_add(&store->entries, hash, sizeof *entry));
    ks_entry *namesake = ks_index_find_next(&store->entries, entry);
    if (namesake) entry->has_namesake = namesake->has_namesake = true;
    entry->record = ks_retain(record);
    entry->scope = scope;
    entry->position = store->arrivals++;
    scope->has_namespaces |= meta->namespace.size > 0;
    scope->spans_namespaces |=
        scope->last && !ks_same(scope->last->record->object.meta.namespace, meta->namespace);
    scope->count++;
    entry->previous = scope->last;
    *(scope->last ? &scope->last->next : &scope->first) = entry;
    return scope->last = entry;
}

static void hide(ks_store *store, ks_arena *arena, ks_entry *entry) {
    if (entry->node) {
        ks_note_relative(store->follower, arena, entry->node->object);
        ks_graph_remove(&store->graph, entry->node);
    }
    entry->node = NULL;
    ks_assign(&entry->shown, NULL);
}

/* Deleting a pod kills its containers, which overwrites why its Job failed. */
static ks_record *state_to_show(const ks_store *store, ks_context *context, const ks_entry *entry) {
    const ks_object *last = &entry->record->object;
    bool has_past = entry->is_leaving && (entry->was_seen_staying || entry->is_deleted);
    const ks_owner *controller = store->has_history && has_past ? ks_controller_of(last) : NULL;
    if (!controller || !ks_is(controller->kind, "Job")) return ks_retain(entry->record);
    ks_object state =
        *(entry->before ? ks_state_to_explain(context, &entry->before->object, last) : last);
    state.removed = true;
    state.was_cut_short = entry->was_running && ks_in_phase(last, "Succeeded");
    return ks_new_record(context->arena, state, (ks_text){0}, NULL);
}

static bool supersedes(const ks_entry *entry, const ks_entry *other) {
    if (entry->is_deleted != other->is_deleted) return other->is_deleted;
    return ks_is_later_version(entry->record->object.meta.resource_version,
                               other->record->object.meta.resource_version);
}

void ks_show_newest(ks_store *store, ks_context *context, ks_entry *entry) {
    ks_arena *arena = context->arena;
    const ks_object *object = &entry->record->object;
    ks_entry *newest = entry;
    const ks_metadata *meta = &object->meta;
    ks_entry *twin = entry->has_namesake
                         ? ks_first_namesake(store, entry->scope->kind, meta->namespace, meta->name)
                         : NULL;
    for (; twin; twin = ks_index_find_next(&store->entries, twin)) {
        if (twin == entry || !is_same_object(&twin->record->object, object)) continue;
        hide(store, arena, twin);
        entry->seen_starting = ks_max(entry->seen_starting, twin->seen_starting);
        if (supersedes(twin, newest)) newest = twin;
    }
    hide(store, arena, entry);
    newest->shown = state_to_show(store, context, newest);
    newest->node = ks_allocated(arena, ks_graph_add(&store->graph, arena, &newest->shown->object));
    newest->node->seen_starting = entry->seen_starting;
    /* Until the graph is built, no member has been diagnosed. */
    if (store->has_graph) ks_note_relative(store->follower, arena, newest->node->object);
}

/* An entry that comes later is shown as it comes. */
static void pass_unshown(ks_store *store) {
    store->next_unshown = entry_from(store, store->next_unshown->link.row + 1);
    store->has_graph = !store->next_unshown;
}

bool ks_show_next(ks_store *store, ks_context *context) {
    if (store->has_graph) return false;
    if (!store->next_unshown) {
        if (!ks_index_reserve(&store->graph.nodes, store->entries.count))
            ks_allocated(context->arena, NULL);
        store->next_unshown = ks_index_from(&store->entries, 0);
        store->has_graph = !store->next_unshown;
        return true;
    }
    ks_arena_reset(context->arena);
    ks_show_newest(store, context, store->next_unshown);
    pass_unshown(store);
    return true;
}

bool ks_store_has_namespace(const ks_store *store, ks_text name) {
    KS_EACH_IN_INDEX(const ks_entry, entry, &store->entries) {
        const ks_object *object = &entry->record->object;
        bool is_namespace = object->type == &ks_namespace_kind;
        if (ks_same(is_namespace ? object->meta.name : object->meta.namespace, name)) return true;
    }
    return false;
}

static void clear_entry(void *item) {
    ks_entry *entry = item;
    ks_release(entry->record);
    ks_release(entry->before);
    ks_release(entry->shown);
    free(entry->postings);
}

void ks_delete_entry(ks_store *store, ks_arena *arena, ks_entry *entry) {
    if (entry == store->next_unshown) pass_unshown(store);
    if (entry == entry->scope->next_unindexed) entry->scope->next_unindexed = entry->next;
    entry->scope->count--;
    hide(store, arena, entry);
    ks_remove_postings(store, entry);
    *(entry->previous ? &entry->previous->next : &entry->scope->first) = entry->next;
    *(entry->next ? &entry->next->previous : &entry->scope->last) = entry->previous;
    clear_entry(entry);
    ks_index_delete(&store->entries, entry);
}

static void clear_scope(void *item) {
    ks_scope *scope = item;
    ks_release(scope->dictionary);
    ks_release(scope->eldest);
}

void ks_store_free(ks_store *store) {
    ks_free_commits(store);
    ks_graph_free(&store->graph);
    ks_index_free(&store->entries, clear_entry);
    ks_index_free(&store->postings, NULL);
    ks_index_free(&store->scopes, clear_scope);
    *store = (ks_store){0};
}
