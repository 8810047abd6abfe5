/* The events that a cache has yet to give, and the alerts that it has given. */
#include "cache/cache.h"

#include <math.h>

ks_pending_events ks_pending_events_of(const ks_cache *cache) {
    const ks_pending_event *all = (const ks_pending_event *)(void *)cache->events.data;
    size_t count = cache->events.size / sizeof *all - cache->events_taken;
    return (ks_pending_events){count ? all + cache->events_taken : NULL, count};
}

void ks_add_event(ks_cache *cache, ks_arena *arena, ks_pending_event event) {
    if (!cache->keeps_events) return;
    if (!ks_buffer_append(&cache->events, (ks_text){(const char *)&event, sizeof event}))
        ks_allocated(arena, NULL);
    ks_retain(event.record);
}

void ks_keep_events(ks_cache *cache, size_t count) {
    ks_pending_events events = ks_pending_events_of(cache);
    for (size_t i = 0; i + count < events.count; i++, cache->events_taken++)
        ks_release(events.items[i].record);
    if (cache->events_taken <= count) return;
    ks_buffer_drop_front(&cache->events, cache->events_taken * sizeof *events.items);
    cache->events_taken = 0;
}

ks_alert ks_alert_about(const ks_object *object) {
    const ks_metadata *meta = &object->meta;
    return (ks_alert){
        .kind = object->kind, object->api_version, meta->namespace, meta->name, meta->uid};
}

static uint64_t hash_of(const ks_cache *cache, const ks_alert *alert) {
    return ks_hash(alert->uid, ks_hash(alert->name, (uintptr_t)cache));
}

static bool has_same_subject(const ks_alert *a, const ks_alert *b) {
    return ks_same(a->uid, b->uid) && ks_same(a->name, b->name) &&
           ks_same(a->namespace, b->namespace) && ks_same(a->kind, b->kind);
}

ks_alert *ks_last_alert(const ks_cache *cache, const ks_alert *alert) {
    ks_alert *last = ks_index_find(&cache->alerts, hash_of(cache, alert));
    while (last && !has_same_subject(last, alert)) last = ks_index_find_next(&cache->alerts, last);
    return last;
}

bool ks_is_news(const ks_alert *alert, const ks_alert *last, bool names_pod) {
    if (!last) return alert->status.size > 0;
    if (!ks_same(alert->status, last->status)) return true;
    /* Cleaning up the pod that showed why it failed does not change why. */
    return !ks_same(alert->cause, last->cause) && (names_pod || !last->is_explained);
}

void ks_set_alert(ks_cache *cache, ks_arena *arena, ks_alert alert) {
    ks_alert *last = ks_last_alert(cache, &alert);
    ks_journal_alert(cache, arena, &alert);
    if (alert.status.size) {
        ks_text *texts[] = {&alert.kind, &alert.api_version, &alert.namespace, &alert.name,
                            &alert.uid,  &alert.status,      &alert.cause,     NULL};
        size_t size = sizeof alert + ks_size_of(texts);
        ks_alert *kept =
            ks_allocated(arena, ks_index_add(&cache->alerts, hash_of(cache, &alert), size));
        ks_move_texts(texts, kept + 1);
        alert.link = kept->link;
        *kept = alert;
    }
    if (last) ks_index_delete(&cache->alerts, last);
}

bool ks_has_subject(const ks_cache *cache, const ks_alert *alert) {
    const ks_store *store = cache->store;
    const ks_entry *entry = ks_first_namesake(store, alert->kind, alert->namespace, alert->name);
    for (; entry; entry = ks_index_find_next(&store->entries, entry)) {
        ks_alert held = ks_alert_about(&entry->record->object);
        if (has_same_subject(&held, alert)) return true;
    }
    return false;
}

static void note_change(ks_observer *observer, ks_arena *arena, ks_change_type type,
                        ks_record *record) {
    ks_cache *cache = (ks_cache *)observer;
    ks_add_event(cache, arena, (ks_pending_event){type, record});
    ks_journal_change(cache, arena, type, record);
}

static bool has_reported(const ks_observer *observer, const ks_object *object) {
    const ks_cache *cache = (const ks_cache *)observer;
    if (!object) return cache->alerts.count > 0;
    ks_alert about = ks_alert_about(object);
    return ks_last_alert(cache, &about) != NULL;
}

void ks_cache_init(ks_cache *cache, ks_store *store, bool keeps_events) {
    *cache = (ks_cache){{note_change, has_reported}, store, .keeps_events = keeps_events};
    store->observer = &cache->observer;
    cache->journal.head.contact.last = NAN;
}

void ks_cache_free(ks_cache *cache) {
    if (cache->store && cache->store->observer == &cache->observer) cache->store->observer = NULL;
    ks_keep_events(cache, 0);
    ks_buffer_free(&cache->events);
    ks_index_free(&cache->alerts, NULL);
    ks_journal_free(&cache->journal);
    *cache = (ks_cache){0};
}
