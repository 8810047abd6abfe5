#include "report/report.h"

#include "kinds/registry.h"

enum { URGENCIES = 3, METHOD_NOT_ALLOWED = 405 };

static const ks_kind *kind_named(ks_text name) { return ks_kind_named(name, (ks_text){0}); }

void ks_note_root(ks_report *report, ks_arena *scratch, const ks_item *item) {
    ks_object_name root = (item->last_job ? item->last_job : item)->root;
    if (root.kind.data) ks_term_for(report->arena, &report->roots, ks_key_of_name(scratch, root));
}

void ks_note_missing(ks_report *report, const ks_item *item, ks_texts kinds) {
    KS_EACH(ks_text, kind, kinds) {
        /* A pod's Node or claim only adds to its cause. */
        if (kind_named(item->object.kind)->is_custom || !kind_named(*kind)->is_referred_to)
            ks_term_for(report->arena, &report->needed_kinds, *kind);
    }
}

bool ks_is_told_as_root(const ks_report *report, ks_arena *scratch, ks_object_name extra) {
    return kind_named(extra.kind)->is_referred_to &&
           ks_look_up(&report->roots, ks_key_of_name(scratch, extra));
}

/* From 0, for a healthy item. */
static int rank_of(const ks_item *item) {
    int urgency = ks_is(item->action, "fail") ? 2 : item->cause.data || item->has_warnings;
    return URGENCIES * (int)ks_status_of_item(item) + urgency;
}

static size_t add_key(ks_report *report, ks_text key, bool is_root) {
    ks_term *term = ks_term_for(report->arena, &report->keys, key);
    term->value += is_root;
    return (size_t)(term - report->keys.terms.items) + 1;
}

static void add_keys(ks_report *report, ks_arena *scratch, const ks_item *item, ks_trouble *to) {
    to->own_key = add_key(report, ks_key_of_name(scratch, item->object), false);
    to->has_claim_as_root = ks_is(item->root.kind, ks_claim_kind.name);
    if (item->root.kind.data)
        to->root_key = add_key(report, ks_key_of_name(scratch, item->root), true);
    if (!item->detail.data) return;
    to->words_key = add_key(report, ks_format(scratch, "%t\n%t", item->cause, item->detail), false);
}

ks_listing ks_count_item(ks_report *report, ks_arena *scratch, const ks_item *shown) {
    ks_arena *arena = report->arena;
    ks_note_root(report, scratch, shown);
    report->total++;
    ks_term_for(arena, &report->by_status, shown->status)->value++;
    if (shown->cause.data) ks_term_for(arena, &report->by_cause, shown->cause)->value++;
    bool is_ok = ks_status_of_item(shown) == KS_CURRENT && !shown->has_warnings;
    if (report->lists_only_trouble && is_ok) return KS_LEFT_OUT;
    ks_trouble trouble = {report->troubles.count, rank_of(shown), .object = shown->object};
    if (trouble.rank == 0) return KS_AMONG_HEALTHY;
    ks_text *names[] = {&trouble.object.kind, &trouble.object.namespace, &trouble.object.name,
                        NULL};
    ks_move_texts(names, ks_allocate(arena, ks_size_of(names)));
    if (shown->cause.data) add_keys(report, scratch, shown, &trouble);
    *(ks_trouble *)KS_ADD(arena, report->troubles) = trouble;
    return KS_AMONG_TROUBLED;
}

static int trouble_order(const void *left, const void *right) {
    const ks_trouble *a = left, *b = right;
    int order = b->rank - a->rank;
    if (order == 0) order = ks_alphabetical_order(a->object.namespace, b->object.namespace);
    if (order == 0) order = ks_alphabetical_order(a->object.name, b->object.name);
    return order ? order : KS_ORDER(a->arrival, b->arrival);
}

void ks_order_troubles(ks_report *report) { KS_SORT(report->troubles, trouble_order); }

static size_t count_held_by(const ks_report *report, size_t key) {
    return report->keys.terms.items[key - 1].value;
}

static size_t shared_root(const ks_report *report, const ks_trouble *trouble) {
    /* A root that is itself an item belongs to its incident. */
    if (!trouble->root_key) return count_held_by(report, trouble->own_key) ? trouble->own_key : 0;
    /* Each workload has its own claims, so what several share is the trouble: a missing class. */
    bool is_own = trouble->has_claim_as_root && count_held_by(report, trouble->root_key) == 1;
    return is_own ? 0 : trouble->root_key;
}

static int incident_order(const void *left, const void *right) {
    const ks_incident *a = left, *b = right;
    int order = KS_ORDER(b->items.count, a->items.count);
    return order ? order : KS_ORDER(a->items.items[0], b->items.items[0]);
}

ks_incidents ks_find_incidents(const ks_report *report) {
    size_t count = report->keys.terms.count, size = count * sizeof(ks_incident);
    ks_incident *by_key = memset(ks_allocate(report->arena, size), 0, size);
    KS_EACH(ks_trouble, trouble, report->troubles) {
        size_t root = trouble->own_key ? shared_root(report, trouble) : 0;
        size_t key = root ? root : trouble->words_key;
        if (!key) continue;
        ks_incident *incident = &by_key[key - 1];
        incident->has_root = root != 0;
        *(const ks_trouble **)ks_list_add(report->arena, &incident->items,
                                          sizeof(const ks_trouble *)) = trouble;
    }
    ks_incidents incidents = {by_key, 0};
    for (size_t i = 0; i < count; i++) {
        if (by_key[i].items.count > 1) incidents.items[incidents.count++] = by_key[i];
    }
    KS_SORT(incidents, incident_order);
    return incidents;
}

ks_texts ks_missing_kinds(ks_report *report, const ks_gaps *gaps) {
    static const char *const last[] = {"Pod", "Event"};
    ks_arena *arena = report->arena;
    if (gaps->lacks_events) ks_term_for(arena, &report->needed_kinds, ks_text_of("Event"));
    ks_texts all = {0}, missing = {0}, needed = ks_sorted_keys(arena, &report->needed_kinds);
    KS_EACH(ks_text, kind, gaps->unread) ks_texts_add(arena, &all, *kind);
    KS_EACH(ks_text, kind, needed) ks_texts_add_once(arena, &all, *kind);
    KS_EACH(ks_text, kind, all) {
        if (!ks_is(*kind, last[0]) && !ks_is(*kind, last[1])) ks_texts_add(arena, &missing, *kind);
    }
    for (size_t i = 0; i < KS_COUNT(last); i++) {
        if (ks_texts_include(all, ks_text_of(last[i])))
            ks_texts_add(arena, &missing, ks_text_of(last[i]));
    }
    return missing;
}

/* Events only add to what pods say, and a kind that nobody can list hides nothing. */
bool ks_is_refused_kind(const ks_gaps *gaps, ks_text kind) {
    const ks_term *error = ks_look_up(&gaps->errors, kind);
    return error && error->value != METHOD_NOT_ALLOWED &&
           (ks_texts_include(gaps->unread, kind) || kind_named(kind)->is_workload);
}
