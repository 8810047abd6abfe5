#include "helm/history.h"

#include "base/words.h"

typedef struct {
    ks_link link;
    int64_t id;
    ks_record *present; /* NULL once it is deleted */
    ks_record *first;   /* as it was when the wait began, if it was there */
} entry;

static entry *entry_for(ks_helm_history *history, ks_arena *arena, int64_t id) {
    uint64_t hash = ks_mix(0, (uint32_t)id);
    entry *found = ks_index_find(&history->records, hash);
    while (found && found->id != id) found = ks_index_find_next(&history->records, found);
    if (!found) found = ks_allocated(arena, ks_index_add(&history->records, hash, sizeof *found));
    found->id = id;
    return found;
}

static ks_helm_records records_of(const ks_helm_history *history, ks_arena *arena, bool at_first) {
    ks_helm_records all = {0};
    KS_EACH_IN_INDEX(const entry, one, &history->records) {
        const ks_record *record = at_first ? one->first : one->present;
        if (record) ks_add_helm_record(arena, &all, record);
    }
    return all;
}

ks_helm_records ks_present_records(const ks_helm_history *history, ks_arena *arena) {
    return records_of(history, arena, false);
}

ks_object_targets ks_first_objects(const ks_helm_history *history, const ks_helm_reader *reader) {
    ks_arena *arena = reader->input.builder.arena;
    const ks_record *record = ks_newest_record(arena, records_of(history, arena, true));
    ks_helm_revision revision = {0};
    ks_text problem = record
                          ? ks_read_revision(reader, record, false, &revision)
                          : ks_text_of("a release that is gone does not say what it had; begin "
                                       "the wait before helm uninstall, or wait for its manifests");
    ks_raise_any(arena, ks_printable(arena, problem));
    return revision.objects;
}

/* A failed install that Helm undoes leaves no record, so its last one is kept until another comes.
 */
void ks_history_observe(ks_helm_history *history, ks_arena *arena, ks_helm_change change) {
    if (change.is_new && ks_has(history->removed)) {
        ks_assign(&entry_for(history, arena, ks_or(history->removed, 0))->present, NULL);
        history->removed = (ks_int){0};
        history->demand.is_removed = false;
    }
    entry *changed = entry_for(history, arena, change.id);
    const ks_record *last = changed->present;
    bool is_gone = change.is_deleted || ks_is_labelled(change.record, "uninstalled");
    bool is_going = is_gone || ks_is_labelled(change.record, "uninstalling");
    bool was_undeployed = last && (ks_is_labelled(last, "failed") || ks_is_pending_revision(last));
    if (is_going && was_undeployed && !history->awaits_deletion &&
        last == ks_newest_record(arena, ks_present_records(history, arena))) {
        history->removed = ks_int_of(change.id);
        history->demand.is_removed = is_gone;
    } else {
        ks_assign(&changed->present, change.is_deleted ? NULL : change.record);
    }
    if (ks_is_labelled(change.record, "pending-rollback")) history->rollback = ks_int_of(change.id);
}

/* Helm may have pruned the next one already, or begun to count afresh. */
static void number_next(ks_helm_history *history, ks_arena *arena) {
    const ks_record *last = ks_newest_record(arena, records_of(history, arena, true));
    ks_int following = ks_int_of(last ? ks_revision_number(last) + 1 : 1);
    KS_EACH_IN_INDEX(const entry, one, &history->records) {
        if (!one->present || one->first) continue;
        ks_int number = ks_min(following, ks_int_of(ks_revision_number(one->present)));
        history->demand.revision = ks_min(history->demand.revision, number);
    }
}

void ks_history_review(ks_helm_history *history, ks_arena *arena) {
    if (!history->is_followed) return;
    const ks_record *newest = ks_newest_record(arena, ks_present_records(history, arena));
    KS_EACH_IN_INDEX(entry, one, &history->records) {
        if (!history->has_begun) ks_assign(&one->first, one->present);
        if (!newest || one->present != newest) continue;
        history->demand.is_new = !one->first || ks_is_pending_revision(one->first);
        history->demand.is_rollback = ks_or(history->rollback, -1) == one->id;
    }
    history->has_begun = true;
    if (ks_or(history->demand.revision, 0) == KS_NEXT_REVISION) number_next(history, arena);
}

ks_text ks_explain_absence(const ks_helm_history *history, ks_arena *arena, const char **hint) {
    int64_t wanted = ks_or(history->demand.revision, 0);
    if (wanted == KS_NEXT_REVISION) {
        if (!history->demand.is_abandoned)
            *hint = "See that helm has the same release, namespace, context and HELM_DRIVER.";
        return ks_text_of("Helm has recorded no new revision");
    }
    if (!wanted || ks_present_records(history, arena).count == 0) return (ks_text){0};
    return ks_format(arena, "It has no revision %d that is installed", wanted);
}

static void clear(void *item) {
    entry *one = item;
    ks_release(one->present);
    ks_release(one->first);
}

void ks_history_free(ks_helm_history *history) { ks_index_free(&history->records, clear); }
