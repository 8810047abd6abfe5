#include "report/view.h"

void ks_add_incident(ks_view *view) { KS_ADD(view->arena, view->incidents); }

void ks_add_to_incident(ks_view *view, ks_object_name name) {
    ks_term *term = ks_term_for(view->arena, &view->incident_of, ks_key_of_name(view->arena, name));
    if (!term->value) term->value = view->incidents.count;
}

static ks_row row_for(const ks_view *view, ks_arena *scratch, const ks_item *item,
                      ks_state_id state) {
    ks_row row = {*item, state, .shows_warnings = ks_is_held_by_warning(item)};
    KS_EACH(ks_text, reason, item->warnings) {
        ks_texts_add_once(view->arena, &row.warnings, *reason);
        row.shows_warnings |= !ks_is_needless_warning(item, *reason);
    }
    if (!item->cause.data) return row;
    const ks_term *held = ks_look_up(&view->incident_of, ks_key_of_name(scratch, item->object));
    row.incident = held ? held->value : 0;
    return row;
}

/* A wait's pods were asked for by name, so each keeps its row unless they share a cause. */
static bool may_share_row(const ks_view *view, const ks_item *item) {
    return ks_is(item->object.kind, "Pod") && item->object.name.data &&
           (!view->is_wait || item->cause.data);
}

static ks_text key_of_row(ks_arena *arena, const ks_row *row) {
    const ks_item *item = &row->item;
    return ks_format(
        arena, "%d %d %d\n%t\n%t\n%t\n%t\n%t", (int64_t)row->state, (int64_t)row->incident,
        (int64_t)(item->has_warnings || item->cause.data || item->action.data), item->status,
        item->object.namespace, item->cause, item->action, ks_join(arena, row->warnings, "\n"));
}

size_t ks_add_to_view(ks_view *view, ks_arena *scratch, const ks_item *shown, ks_state_id state) {
    ks_arena *arena = view->arena;
    KS_EACH(ks_text, kind, shown->missing) ks_term_for(arena, &view->missing, *kind);
    ks_row row = row_for(view, scratch, shown, state);
    size_t index = view->rows.count;
    if (may_share_row(view, shown)) {
        ks_term *shared = ks_term_for(arena, &view->row_of, key_of_row(scratch, &row));
        if (!shared->value) shared->value = index + 1;
        index = shared->value - 1;
    }
    if (index == view->rows.count) *(ks_row *)KS_ADD(arena, view->rows) = row;
    view->rows.items[index].size++;
    if (!row.incident) return index;
    ks_shown_incident *incident = &view->incidents.items[row.incident - 1];
    incident->size++;
    incident->since = ks_min(incident->since, shown->since);
    return index;
}

static void add_row(ks_view *view, ks_rows *rows, const ks_row *row) {
    *(const ks_row **)ks_list_add(view->arena, rows, sizeof(const ks_row *)) = row;
}

static ks_state_id state_in_totals(const ks_row *row) {
    return ks_is_row_done(row) ? KS_OK : row->state;
}

/* What has failed, then what no longer serves, then what has lost most pods. */
static int urgency_order(const void *left, const void *right) {
    const ks_row *a = *(const ks_row *const *)left, *b = *(const ks_row *const *)right;
    int order = KS_ORDER(state_in_totals(b), state_in_totals(a));
    if (order == 0) order = b->item.is_unavailable - a->item.is_unavailable;
    if (order == 0) {
        order = KS_ORDER(ks_or(b->item.affected_pods, (int64_t)b->size),
                         ks_or(a->item.affected_pods, (int64_t)a->size));
    }
    return order ? order : KS_ORDER(a, b);
}

static void order_rows(ks_view *view) {
    KS_EACH(ks_row, row, view->rows) {
        if (view->has_failed && ks_is_fine(&row->item)) add_row(view, &view->fine, row);
        if (!row->incident) continue;
        ks_shown_incident *incident = &view->incidents.items[row->incident - 1];
        if (!incident->first) incident->first = row;
        add_row(view, &incident->rows, row);
    }
    KS_EACH(ks_shown_incident, incident, view->incidents) {
        ks_rows rows = incident->rows;
        if (rows.count > 1) qsort(rows.items, rows.count, sizeof(const ks_row *), urgency_order);
    }
    if (view->fine.count == 1) view->fine.count = 0;
    for (int state = KS_BROKEN; state >= KS_OK; state--) {
        KS_EACH(ks_row, row, view->rows) {
            if ((int)row->state != state) continue;
            add_row(view, &view->worst_first, row);
            bool is_in_note = view->fine.count && ks_is_fine(&row->item);
            if (!row->incident && !is_in_note) add_row(view, &view->others, row);
        }
    }
}

static int cause_order(const void *left, const void *right) {
    const ks_count *a = left, *b = right;
    return a->count == b->count ? ks_alphabetical_order(a->name, b->name)
                                : KS_ORDER(b->count, a->count);
}

static void count_causes(ks_view *view) {
    ks_dictionary positions = {0};
    KS_EACH(ks_row, row, view->rows) {
        if (!row->item.cause.data) continue;
        ks_term *position = ks_term_for(view->arena, &positions, row->item.cause);
        if (!position->value) {
            *(ks_count *)KS_ADD(view->arena, view->causes) = (ks_count){.name = position->key};
            position->value = view->causes.count;
        }
        ks_count *cause = &view->causes.items[position->value - 1];
        cause->count += row->size;
        if (row->state > cause->state) cause->state = row->state;
    }
    KS_SORT(view->causes, cause_order);
}

static void add_total(ks_view *view, const char *name, ks_state_id state, size_t count) {
    *(ks_count *)KS_ADD(view->arena, view->totals) = (ks_count){ks_text_of(name), count, state};
    view->total += count;
}

static void count_items(ks_view *view) {
    size_t by_state[KS_BROKEN + 1] = {0};
    int64_t unlisted = view->current;
    const char *done = "healthy";
    KS_EACH(ks_row, row, view->rows) {
        by_state[state_in_totals(row)] += row->size;
        if (ks_is(row->item.status, "Current")) unlisted -= (int64_t)row->size;
        if (ks_is_row_done(row) && row->shows_warnings) view->warned += row->size;
        if (ks_is(row->item.action, "accept")) done = "healthy or accepted";
    }
    view->unlisted = (size_t)ks_at_least(unlisted, 0);
    add_total(view, "failed", KS_BROKEN, by_state[KS_BROKEN]);
    add_total(view, "stuck", KS_STUCK, by_state[KS_STUCK]);
    add_total(view, view->is_wait ? "unfinished" : "in progress", KS_BUSY, by_state[KS_BUSY]);
    add_total(view, view->is_wait ? "done" : done, KS_OK, by_state[KS_OK] + view->unlisted);
}

void ks_finish_view(ks_view *view) {
    order_rows(view);
    count_causes(view);
    count_items(view);
    view->state = view->has_failed          ? KS_BROKEN
                  : view->worst_first.count ? view->worst_first.items[0]->state
                  : view->total             ? KS_OK
                                            : KS_BUSY;
    view->severity = view->has_failed    ? KS_SEVERITY_ERROR
                     : view->has_warning ? KS_SEVERITY_WARNING
                                         : KS_SEVERITY_NOTICE;
}

ks_severity ks_severity_of(const ks_view *view, const ks_row *row) {
    if (row->state == KS_BROKEN) return KS_SEVERITY_ERROR;
    if (ks_is_row_done(row) && row->shows_warnings) return KS_SEVERITY_WARNING;
    if (ks_is_row_done(row)) return row->item.cause.data ? KS_SEVERITY_NOTICE : KS_NO_SEVERITY;
    /* What is unfinished is to blame for a wait's end, unless something else has failed. */
    bool has_failure = view->worst_first.items[0]->state == KS_BROKEN;
    if (view->is_wait) return has_failure ? KS_SEVERITY_WARNING : KS_SEVERITY_ERROR;
    return row->state == KS_STUCK || row->warnings.count ? KS_SEVERITY_WARNING : KS_SEVERITY_NOTICE;
}

ks_test_outcome ks_test_outcome_of(const ks_view *view, const ks_row *row) {
    if (ks_is_row_done(row)) return KS_TEST_PASSED;
    ks_text action = row->item.action;
    bool is_stuck = row->state == KS_STUCK && !ks_is(action, "wait");
    bool has_failed = view->has_policy ? ks_is_among(action, "fail retry")
                                       : view->is_wait || row->state == KS_BROKEN || is_stuck;
    return has_failed ? KS_TEST_FAILED : KS_TEST_SKIPPED;
}
