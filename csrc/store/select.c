/* The entries of a scope that a selector matches, in the order of a list. */
#include "store/store.h"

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

bool ks_selects_record(ks_arena *arena, const ks_selector *selector, const ks_record *record) {
    ks_text problem = {0};
    ks_arena mark = *arena;
    bool selects =
        ks_selects(arena, selector, (ks_candidate){&record->object, record, {0}}, &problem);
    ks_raise_any(arena, problem);
    ks_arena_rewind(arena, mark);
    return selects;
}

static void add(ks_arena *arena, ks_entries *entries, ks_entry *entry) {
    *(ks_entry **)ks_list_add(arena, entries, sizeof(ks_entry *)) = entry;
}

static ks_entries candidates_for(ks_store *store, ks_arena *arena, ks_scope *scope,
                                 const ks_selector *selector) {
    ks_text namespace = ks_either(selector->namespace, scope->selector.namespace);
    ks_entries found = {0};
    if (selector->name.size && !scope->selector.name.size &&
        (namespace.size || !scope->has_namespaces)) {
        ks_entry *entry = ks_first_namesake(store, scope->kind, namespace, selector->name);
        for (; entry; entry = ks_index_find_next(&store->entries, entry)) add(arena, &found, entry);
    } else if (!store->may_index || !ks_find_candidates(store, arena, scope, selector, &found)) {
        for (ks_entry *entry = scope->first; entry; entry = entry->next) add(arena, &found, entry);
    }
    return found;
}

ks_entries ks_store_select(ks_store *store, ks_arena *arena, ks_scope *scope,
                           const ks_selector *selector) {
    ks_entries candidates = candidates_for(store, arena, scope, selector);
    ks_entries found = {candidates.items, 0};
    for (size_t i = 0; i < candidates.count; i++) {
        ks_entry *entry = candidates.items[i];
        if (entry->scope == scope && !entry->is_deleted && !entry->record->object.removed &&
            ks_selects_record(arena, selector, entry->record))
            found.items[found.count++] = entry;
    }
    if (!store->is_in_given_order && found.count > 1)
        qsort(found.items, found.count, sizeof(ks_entry *), server_order);
    return found;
}
