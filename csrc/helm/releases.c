#include "helm/releases.h"

#include "capture/object.h"
#include "helm/stand_in.h"
#include "kinds/registry.h"

const ks_kind *ks_storage_of_driver(const char *driver) {
    if (!driver || !*driver || ks_is_among(ks_text_of(driver), "secret secrets"))
        return &ks_secret_kind;
    return ks_is_among(ks_text_of(driver), "configmap configmaps") ? &ks_config_map_kind : NULL;
}

const ks_kind *ks_storage_in(const ks_store *dump) {
    KS_EACH_IN_INDEX(const ks_scope, scope, &dump->scopes) {
        if (ks_kind_named(scope->kind, scope->api_version) != &ks_config_map_kind) continue;
        for (const ks_entry *entry = scope->first; entry; entry = entry->next) {
            if (ks_is_helm_record(entry->record)) return &ks_config_map_kind;
        }
    }
    return &ks_secret_kind;
}

static int release_order(const void *left, const void *right) {
    const ks_record *a = *(const ks_record *const *)left, *b = *(const ks_record *const *)right;
    int order = ks_alphabetical_order(a->object.meta.namespace, b->object.meta.namespace);
    if (!order) order = ks_alphabetical_order(ks_helm_label(a, "name"), ks_helm_label(b, "name"));
    return order ? order : ks_alphabetical_order(a->object.kind, b->object.kind);
}

/* In the order of releases. It reorders the records. */
static ks_helm_records newest_of_each(ks_arena *arena, ks_helm_records all) {
    ks_helm_records each = {0};
    if (all.count) qsort((void *)all.items, all.count, sizeof(const ks_record *), release_order);
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && release_order(&all.items[start], &all.items[end]) == 0) end++;
        const ks_record *newest =
            ks_newest_record(arena, (ks_helm_records){all.items + start, end - start});
        if (newest) ks_add_helm_record(arena, &each, newest);
    }
    return each;
}

static bool is_troubled(const ks_record *record, int64_t now) {
    ks_text status = ks_helm_label(record, "status");
    ks_int since =
        ks_first(ks_int_parse(ks_helm_label(record, "modifiedAt")), record->object.meta.created);
    if (!status.data || !ks_helm_label(record, "name").data) return false;
    if (ks_is_among(status, "deployed uninstalled")) return false;
    return ks_is(status, "failed") || now - ks_or(since, 0) >= KS_LONG_PENDING;
}

ks_helm_records ks_troubled_releases(ks_arena *arena, ks_helm_records all, int64_t now) {
    ks_helm_records each = newest_of_each(arena, all), troubled = {0};
    for (size_t i = 0; i < each.count; i++) {
        if (is_troubled(each.items[i], now)) ks_add_helm_record(arena, &troubled, each.items[i]);
    }
    return troubled;
}

/* A release stands by its newest revision, and by the one that this may have undone. */
static bool is_judged(const ks_record *record, const ks_record *newest, ks_int wanted) {
    int64_t number = ks_revision_number(record), last = ks_revision_number(newest);
    return number == last || number == ks_or(wanted, last - 1);
}

ks_saved_list ks_save_store(ks_arena *arena, const ks_store *store) {
    ks_helm_records records = {0};
    KS_EACH_IN_INDEX(const ks_entry, entry, &store->entries) {
        if (ks_is_helm_record(entry->record)) ks_add_helm_record(arena, &records, entry->record);
    }
    ks_helm_records each = newest_of_each(arena, records);
    ks_saved_list all = {0};
    KS_EACH_IN_INDEX(const ks_entry, entry, &store->entries) {
        ks_saved *saved = KS_ADD(arena, all);
        saved->record = entry->record;
        if (each.count == 0 || !ks_is_helm_record(saved->record)) continue;
        const ks_record *const *newest = bsearch(&saved->record, each.items, each.count,
                                                 sizeof(const ks_record *), release_order);
        saved->is_judged = newest && is_judged(saved->record, *newest, (ks_int){0});
    }
    return all;
}

static ks_saved *place_for(ks_arena *arena, ks_saved_list *all, const ks_object *object) {
    for (size_t i = 0; i < all->count; i++) {
        const ks_object *other = &all->items[i].record->object;
        if (other->type == object->type && ks_same(other->meta.uid, object->meta.uid) &&
            ks_same(other->meta.name, object->meta.name))
            return &all->items[i];
    }
    return KS_ADD(arena, *all);
}

void ks_save_history(ks_arena *arena, ks_saved_list *all, const ks_helm_history *history,
                     bool is_preserved) {
    ks_helm_records records = ks_present_records(history, arena);
    const ks_record *newest = ks_newest_record(arena, records);
    for (size_t i = 0; newest && i < records.count; i++) {
        const ks_record *record = records.items[i];
        ks_helm_demand known =
            record == newest && history->is_followed ? history->demand : (ks_helm_demand){0};
        if (ks_or(known.revision, 0) == KS_NEXT_REVISION)
            known.revision = ks_int_of(ks_revision_number(record) + 1);
        known.is_preserved = is_preserved;
        *place_for(arena, all, &record->object) =
            (ks_saved){record, is_judged(record, newest, history->demand.revision), known};
    }
}

ks_value ks_saved_value(const ks_helm_reader *reader, ks_placeholders *placeholders,
                        const ks_saved *saved) {
    ks_arena *arena = reader->input.builder.arena;
    ks_object object = saved->record->object;
    ks_helm_revision revision;
    if (!saved->is_judged || ks_read_revision(reader, saved->record, false, &revision).size)
        return ks_captured_object(arena, placeholders, &saved->record->object);
    object.flaws = (ks_flaws){0}; /* they would be a second set of marks */
    ks_value value = ks_captured_object(arena, placeholders, &object);
    revision.known = ks_join_demands(saved->known, revision.known);
    ks_make_stand_in(arena, &revision, &value);
    return value;
}
