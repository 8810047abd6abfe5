#include "store/store.h"

#include "base/dictionary.h"
#include "model/lookup.h"
#include "rules/pod_cause.h"
#include "store/query.h"

void *ks_store_allocate(const ks_store *store, ks_arena *arena, size_t size) {
    void *memory = calloc(1, size);
    if (!memory) store->fail(arena, (ks_text){0});
    return memory;
}

void ks_store_index(const ks_store *store, ks_arena *arena, ks_index *index, void *item,
                    size_t hash) {
    if (ks_index_add(index, item, hash)) return;
    free(item);
    store->fail(arena, (ks_text){0});
}

static void free_entry(void *item) {
    ks_entry *entry = item;
    if (entry->node) ks_release(ks_record_of(entry->node->object));
    ks_release(entry->record);
    ks_release(entry->before);
    free(entry);
}

static void free_scope(void *scope) {
    ks_release(((ks_scope *)scope)->dictionary);
    free(scope);
}

void ks_store_free(ks_store *store) {
    ks_index_free(&store->entries, free_entry);
    ks_index_free(&store->scopes, free_scope);
    ks_graph_free(&store->graph);
    ks_buffer_free(&store->scope_table);
    *store = (ks_store){0};
}

/* The same in all scopes of a kind, so that an object's entries can be found together. */
static size_t hash_of(const ks_store *store, const ks_scope *scope, ks_text namespace,
                      ks_text name) {
    return ks_hash(scope->kind, store) + 3 * ks_hash(namespace, store) + 5 * ks_hash(name, store);
}

static ks_entry *first_namesake(const ks_store *store, const ks_scope *scope,
                                const ks_object *object) {
    return ks_index_find(&store->entries,
                         hash_of(store, scope, object->meta.namespace, object->meta.name));
}

/* A manifest has no uid, and stands for whichever object has its name. */
static bool is_same_object(const ks_object *a, const ks_object *b) {
    bool has_other_uid = a->meta.uid.size && b->meta.uid.size && !ks_same(a->meta.uid, b->meta.uid);
    return a->meta.name.size && ks_same(a->meta.name, b->meta.name) && !has_other_uid &&
           ks_same(a->meta.namespace, b->meta.namespace) && a->type == b->type &&
           (!a->type->is_custom ||
            ks_same(ks_group_of(a->api_version), ks_group_of(b->api_version)));
}

ks_entry *ks_entry_for(const ks_store *store, const ks_scope *scope, const ks_object *object) {
    ks_entry *entry = object->meta.name.size ? first_namesake(store, scope, object) : NULL;
    while (entry && (entry->scope != scope || entry->is_deleted ||
                     !is_same_object(&entry->record->object, object)))
        entry = ks_index_next(entry);
    return entry;
}

static ks_text version_of(const ks_entry *entry) {
    return entry->record->object.meta.resource_version;
}

static bool is_of_job(const ks_object *pod) {
    const ks_owner *controller = ks_controller_of(pod);
    return controller && ks_is(controller->kind, "Job");
}

/* Deleting a pod kills its containers, which overwrites why its Job failed. */
static ks_record *state_to_show(const ks_store *store, ks_context *context, const ks_entry *entry) {
    const ks_object *last = &entry->record->object;
    bool has_past = entry->is_leaving && (entry->was_seen_staying || entry->is_deleted);
    if (!store->has_history || !has_past || !is_of_job(last)) return ks_retain(entry->record);
    if (entry->before) last = ks_state_to_explain(context, &entry->before->object, last);
    ks_record *record = ks_new_record(last, (ks_text){0});
    if (record) record->object.removed = true;
    return record;
}

static void hide(ks_store *store, ks_arena *arena, ks_entry *entry) {
    if (!entry->node) return;
    const ks_object *shown = entry->node->object;
    ks_note_relative(store->follower, arena, shown);
    ks_graph_remove(&store->graph, entry->node);
    entry->node = NULL;
    ks_release(ks_record_of(shown));
}

/* Puts the newest entry of an object in the graph, in place of any other. */
static void show_newest(ks_store *store, ks_context *context, ks_entry *entry) {
    const ks_object *object = &entry->record->object;
    ks_entry *newest = entry, *twin = first_namesake(store, entry->scope, object);
    for (; twin && object->meta.name.size; twin = ks_index_next(twin)) {
        if (!is_same_object(&twin->record->object, object)) continue;
        hide(store, context->arena, twin);
        bool is_later = ks_is_later_version(version_of(twin), version_of(newest));
        if (twin->is_deleted == newest->is_deleted ? is_later : newest->is_deleted) newest = twin;
    }
    ks_record *shown = state_to_show(store, context, newest);
    if (shown) newest->node = ks_graph_add(&store->graph, context->arena, &shown->object);
    if (!newest->node) {
        ks_release(shown);
        store->fail(context->arena, (ks_text){0});
    }
    ks_note_relative(store->follower, context->arena, &shown->object);
}

ks_graph *ks_graph_of(ks_store *store, ks_context *context) {
    const ks_scope *scope;
    for (size_t id = 0; !store->has_graph && (scope = ks_scope_numbered(store, id)); id++) {
        for (ks_entry *entry = scope->first; entry; entry = entry->next) {
            ks_arena_reset(context->arena);
            show_newest(store, context, entry);
        }
    }
    store->has_graph = true;
    return &store->graph;
}

static ks_entry *new_entry(ks_store *store, ks_arena *arena, ks_scope *scope, ks_record *record) {
    const ks_metadata *meta = &record->object.meta;
    ks_entry *entry = ks_store_allocate(store, arena, sizeof *entry);
    ks_store_index(store, arena, &store->entries, entry,
                   hash_of(store, scope, meta->namespace, meta->name));
    entry->record = ks_retain(record);
    entry->scope = scope;
    entry->position = store->arrivals++;
    entry->previous = scope->last;
    *(scope->last ? &scope->last->next : &scope->first) = entry;
    return scope->last = entry;
}

static void forget(ks_store *store, ks_arena *arena, ks_entry *entry) {
    hide(store, arena, entry);
    *(entry->previous ? &entry->previous->next : &entry->scope->first) = entry->next;
    *(entry->next ? &entry->next->previous : &entry->scope->last) = entry->previous;
    ks_index_remove(&store->entries, entry);
    free_entry(entry);
}

static bool is_same_version(const ks_entry *entry, const ks_record *record) {
    ks_text version = record->object.meta.resource_version;
    return entry->record == record || (version.size && ks_same(version, version_of(entry)));
}

ks_record *ks_compact(const ks_store *store, ks_scope *scope, ks_record *record) {
    const ks_entry *entry = ks_entry_for(store, scope, &record->object);
    if (entry && is_same_version(entry, record)) return ks_retain(entry->record);
    if (record->json_size == 0) return ks_retain(record);
    if (!scope->dictionary) scope->dictionary = ks_retain(record);
    return ks_deflated(record, scope->dictionary);
}

/* A pod that is first seen failed may have been so before its deletion, which must not be lost. */
static void note_deletion(ks_entry *entry, ks_record *previous) {
    const ks_object *pod = &entry->record->object;
    if (entry->is_leaving || !ks_is_pod(pod) || !(entry->is_deleted || ks_is_deleting(pod))) return;
    entry->is_leaving = true;
    entry->was_seen_staying = previous != NULL;
    entry->before = ks_retain(previous || !ks_in_phase(pod, "Failed") ? previous : entry->record);
}

static ks_entry *update(ks_store *store, ks_context *context, ks_scope *scope, ks_entry *entry,
                        ks_record *record, bool is_deleted) {
    if (entry && !is_deleted && is_same_version(entry, record)) return entry;
    ks_arena_reset(context->arena);
    ks_record *previous = entry ? entry->record : NULL;
    if (entry) {
        entry->record = ks_retain(record);
    } else {
        entry = new_entry(store, context->arena, scope, record);
    }
    entry->is_deleted = is_deleted;
    note_deletion(entry, previous);
    ks_release(previous);
    store->changes++;
    if (store->has_graph) show_newest(store, context, entry);
    ks_note_candidate(store->follower, context->arena, entry);
    if (!is_deleted) return entry;

    /* A Job that fails deletes the pod that shows why. */
    bool explains_job = entry->node && entry->node->object->removed &&
                        ks_note_relative(store->follower, context->arena, entry->node->object);
    if (!explains_job) forget(store, context->arena, entry);
    return NULL;
}

void ks_store_apply(ks_store *store, ks_context *context, ks_scope *scope, ks_record *record,
                    bool is_deleted) {
    update(store, context, scope, ks_entry_for(store, scope, &record->object), record, is_deleted);
}

/* Marks the entries that a list has, and says whether each is at least as new as in the list. */
static bool mark_listed(ks_store *store, ks_scope *scope, ks_record *const *records, size_t count) {
    bool is_up_to_date = true;
    store->lists++;
    for (size_t i = 0; i < count; i++) {
        ks_entry *entry = ks_entry_for(store, scope, &records[i]->object);
        if (entry) entry->last_list = store->lists;
        is_up_to_date &= entry && (is_same_version(entry, records[i]) ||
                                   ks_is_later_version(version_of(entry),
                                                       records[i]->object.meta.resource_version));
    }
    return is_up_to_date;
}

bool ks_store_lags(ks_store *store, ks_scope *scope, ks_record *const *records, size_t count,
                   ks_text version) {
    bool lags = !mark_listed(store, scope, records, count);
    for (const ks_entry *entry = scope->first; entry && !lags; entry = entry->next)
        lags = entry->last_list != store->lists && !ks_is_later_version(version_of(entry), version);
    return lags;
}

/* Deletions come first, so that an object leaves before its namesake comes. */
void ks_store_replace(ks_store *store, ks_context *context, ks_scope *scope,
                      ks_record *const *records, size_t count) {
    if (scope->first) mark_listed(store, scope, records, count);
    for (ks_entry *entry = scope->first, *next; entry; entry = next) {
        next = entry->next;
        if (entry->last_list != store->lists && !entry->is_deleted)
            update(store, context, scope, entry, entry->record, true);
    }
    for (size_t i = 0; i < count; i++) ks_store_apply(store, context, scope, records[i], false);
    ks_set_coverage(store, scope, KS_LISTED);
}

/* The wider scope has these objects too, so none of them is deleted. */
void ks_empty_scope(ks_store *store, ks_arena *arena, ks_scope *scope) {
    for (ks_entry *entry = scope->first, *next; entry; entry = next) {
        next = entry->next;
        if (entry->is_deleted) continue;
        ks_entry *heir = ks_entry_for(store, ks_serving_scope(scope), &entry->record->object);
        if (heir && entry->was_seen_staying && !heir->was_seen_staying && heir->is_leaving) {
            ks_release(heir->before);
            heir->before = ks_retain(entry->before);
            heir->was_seen_staying = true;
        }
        forget(store, arena, entry);
        if (heir && store->has_graph) show_newest(store, &(ks_context){.arena = arena}, heir);
    }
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
    if (copy) forget(store, context->arena, copy);
    update(store, context, scope, NULL, record, false);
    return scope;
}

/* As if each were followed by `end`, a character that neither has. */
static int compare(ks_text a, ks_text b, uint8_t end) {
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    if (order) return order;
    return (a.size > common ? (uint8_t)a.data[common] : end) -
           (b.size > common ? (uint8_t)b.data[common] : end);
}

/* The API server orders by "namespace/name". */
static int server_order(const void *left, const void *right) {
    const ks_metadata *a = &(*(ks_entry *const *)left)->record->object.meta;
    const ks_metadata *b = &(*(ks_entry *const *)right)->record->object.meta;
    int order = compare(a->namespace, b->namespace, '/');
    return order ? order : compare(a->name, b->name, '\0');
}

ks_entries ks_store_select(const ks_store *store, ks_arena *arena, const ks_scope *scope,
                           const ks_selector *selector) {
    ks_text namespace = ks_either(selector->namespace, scope->selector.namespace);
    bool is_named = selector->name.size && namespace.size && !scope->selector.name.size;
    ks_entry *entry = scope->first;
    if (is_named) {
        entry = ks_index_find(&store->entries, hash_of(store, scope, namespace, selector->name));
    }
    ks_entries found = {0};
    for (; entry; entry = is_named ? ks_index_next(entry) : entry->next) {
        if (entry->scope == scope && !entry->is_deleted &&
            ks_store_selects(store, arena, selector, entry->record))
            *(ks_entry **)ks_list_add(arena, &found, sizeof(ks_entry *)) = entry;
    }
    if (!store->is_in_given_order && found.count > 1)
        qsort(found.items, found.count, sizeof(ks_entry *), server_order);
    return found;
}

bool ks_store_selects(const ks_store *store, ks_arena *arena, const ks_selector *selector,
                      const ks_record *record) {
    ks_text problem = {0};
    ks_arena mark = *arena;
    bool selects =
        ks_selects(arena, selector, (ks_candidate){&record->object, record, {0}}, &problem);
    if (problem.size) store->fail(arena, problem);
    ks_arena_rewind(arena, mark);
    return selects;
}
