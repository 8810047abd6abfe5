#include "store/select.h"

#include "model/copy.h"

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
    const ks_metadata *a = &((const ks_selected *)left)->record->object.meta;
    const ks_metadata *b = &((const ks_selected *)right)->record->object.meta;
    int order = compare(a->namespace, b->namespace, '/');
    return order ? order : compare(a->name, b->name, '\0');
}

bool ks_selects_record(ks_arena *arena, const ks_selector *selector, const ks_record *record) {
    ks_text problem = {0};
    ks_arena mark = *arena;
    bool selects =
        ks_selects(arena, selector, (ks_candidate){&record->object, record, {0}}, &problem);
    ks_raise_any(arena, problem);
    ks_arena_rewind(arena, mark);
    return selects;
}

/* False if they are all of the scope. */
static bool find_candidates(ks_store *store, ks_arena *arena, ks_scope *scope,
                            const ks_selector *selector, ks_entries *found) {
    ks_text namespace = ks_either(selector->namespace, scope->selector.namespace);
    bool is_key = selector->name.size && !scope->selector.name.size &&
                  (namespace.size || !scope->has_namespaces);
    if (!is_key) return ks_find_candidates(store, arena, scope, selector, found);
    ks_entry *entry = ks_first_namesake(store, scope->kind, namespace, selector->name);
    for (; entry; entry = ks_index_find_next(&store->entries, entry))
        *(ks_entry **)ks_list_add(arena, found, sizeof(ks_entry *)) = entry;
    return true;
}

static void allocate(ks_selection *selection, ks_arena *arena, size_t count, ks_selector s) {
    ks_text *texts[] = {&s.namespace, &s.name, &s.labels, &s.fields, &s.owner, NULL};
    size_t size = count * sizeof(ks_selected) + ks_size_of(texts);
    selection->items = ks_allocated(arena, malloc(size ? size : 1));
    ks_move_texts(texts, selection->items + count);
    selection->selector = s;
}

static void add_candidate(ks_selection *selection, const ks_scope *scope, ks_entry *entry) {
    if (entry->scope == scope && !entry->is_deleted && !entry->record->object.removed)
        selection->items[selection->count++] = (ks_selected){ks_retain(entry->record), entry};
}

void ks_select(ks_selection *selection, ks_store *store, ks_arena *arena, ks_scope *scope,
               const ks_selector *selector) {
    ks_entries found = {0};
    bool are_found = find_candidates(store, arena, scope, selector, &found);
    allocate(selection, arena, are_found ? found.count : scope->count, *selector);
    for (size_t i = 0; i < found.count; i++) add_candidate(selection, scope, found.items[i]);
    for (ks_entry *entry = are_found ? NULL : scope->first; entry; entry = entry->next)
        add_candidate(selection, scope, entry);
    selection->is_in_server_order = !store->is_in_given_order;
}

void ks_reserve_matches(ks_selection *selection, ks_arena *arena, size_t count) {
    allocate(selection, arena, count, (ks_selector){0});
}

void ks_add_match(ks_selection *selection, ks_record *record) {
    selection->items[selection->count++] = (ks_selected){record, NULL};
    selection->tested = selection->matches = selection->count;
}

static void test_next(ks_selection *selection, ks_arena *arena) {
    ks_selected *items = selection->items, candidate = items[selection->tested];
    if (ks_selects_record(arena, &selection->selector, candidate.record)) {
        size_t at = selection->matches++;
        items[selection->tested] = items[at];
        items[at] = candidate;
    }
    selection->tested++;
}

bool ks_match_next(ks_selection *selection, ks_arena *arena) {
    if (selection->tested < selection->count) {
        test_next(selection, arena);
        return true;
    }
    ks_sortable matches = {selection->items, selection->matches, sizeof(ks_selected), server_order};
    return selection->is_in_server_order && ks_sort_next(&selection->sorting, arena, matches);
}

const ks_selected *ks_next_match(ks_selection *selection) {
    enum { AHEAD = 8 };
    if (selection->given + AHEAD < selection->matches)
        ks_prefetch_copy(&selection->items[selection->given + AHEAD].record->object);
    return selection->given < selection->matches ? &selection->items[selection->given++] : NULL;
}

void ks_selection_free(ks_selection *selection) {
    for (size_t i = 0; i < selection->count; i++) ks_release(selection->items[i].record);
    free(selection->items);
    ks_buffer_free(&selection->sorting.spare);
    *selection = (ks_selection){0};
}
