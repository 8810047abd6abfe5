/* An inverted index of a scope's entries: by namespace, by name and by each label. */
#include "store/store.h"

/* The entries that have one term. Terms with the same hash share a list, so it may have others. */
typedef struct ks_posting_list {
    ks_link link;
    size_t count;
    ks_posting *first;
} posting_list;

struct ks_posting {
    posting_list *list; /* NULL after an entry's last */
    ks_entry *entry;
    ks_posting *next, **to_this;
};

/* No label's key has a space. */
static ks_pair namespace_term(ks_text text) { return (ks_pair){ks_text_of("in namespace"), text}; }

static ks_pair name_term(ks_text text) { return (ks_pair){ks_text_of("with name"), text}; }

static uint64_t hash_of(const ks_scope *scope, ks_pair term) {
    return ks_hash(term.value, ks_hash(term.key, (uintptr_t)scope));
}

void ks_remove_postings(ks_store *store, ks_entry *entry) {
    for (ks_posting *posting = entry->postings; posting && posting->list; posting++) {
        *posting->to_this = posting->next;
        if (posting->next) posting->next->to_this = posting->to_this;
        if (--posting->list->count == 0) ks_index_delete(&store->postings, posting->list);
    }
    free(entry->postings);
    entry->postings = NULL;
}

/* Returns the entry's next unused posting. */
static ks_posting *post(ks_store *store, ks_arena *arena, ks_entry *entry, ks_posting *posting,
                        ks_pair term) {
    uint64_t hash = hash_of(entry->scope, term);
    posting_list *list = ks_index_find(&store->postings, hash);
    if (!list) list = ks_allocated(arena, ks_index_add(&store->postings, hash, sizeof *list));
    if (list->first && list->first->entry == entry) return posting;
    *posting = (ks_posting){list, entry, list->first, &list->first};
    if (list->first) list->first->to_this = &posting->next;
    list->first = posting;
    list->count++;
    return posting + 1;
}

void ks_update_postings(ks_store *store, ks_arena *arena, ks_entry *entry) {
    const ks_metadata *meta = &entry->record->object.meta;
    ks_remove_postings(store, entry);
    ks_posting *next = ks_allocated(arena, calloc(meta->labels.count + 3, sizeof *next));
    entry->postings = next;
    next = post(store, arena, entry, next, namespace_term(meta->namespace));
    next = post(store, arena, entry, next, name_term(meta->name));
    KS_EACH(ks_pair, label, meta->labels) next = post(store, arena, entry, next, *label);
}

/* Posting lists that between them have every match. */
typedef struct {
    KS_LIST(const posting_list *) lists;
    size_t count;
} cover;

static cover cover_of(const ks_store *store, ks_arena *arena, const ks_scope *scope, ks_map terms) {
    cover found = {0};
    KS_EACH(ks_pair, term, terms) {
        const posting_list *list = ks_index_find(&store->postings, hash_of(scope, *term));
        for (size_t i = 0; i < found.lists.count; i++) {
            if (found.lists.items[i] == list) list = NULL;
        }
        if (!list) continue;
        *(const posting_list **)ks_list_add(arena, &found.lists, sizeof(posting_list *)) = list;
        found.count += list->count;
    }
    return found;
}

static void require(ks_arena *arena, ks_alternatives *required, ks_pair term) {
    ks_map *terms = KS_ADD(arena, *required);
    *(ks_pair *)KS_ADD(arena, *terms) = term;
}

/* All at once would hold up a host. Says whether the index is whole. */
static bool index_part(ks_store *store, ks_arena *arena, ks_scope *scope) {
    enum { FEWEST_AT_ONCE = 1024, MOST_PARTS = 8 };
    if (!scope->is_indexed) scope->next_unindexed = scope->first;
    scope->is_indexed = true;
    size_t left = FEWEST_AT_ONCE + scope->count / MOST_PARTS;
    for (; scope->next_unindexed && left--; scope->next_unindexed = scope->next_unindexed->next)
        ks_update_postings(store, arena, scope->next_unindexed);
    return !scope->next_unindexed;
}

static bool narrows(const ks_scope *scope, ks_text namespace) {
    if (namespace.size == 0 || !scope->first) return false;
    return scope->spans_namespaces ||
           !ks_same(namespace, scope->first->record->object.meta.namespace);
}

bool ks_find_candidates(ks_store *store, ks_arena *arena, ks_scope *scope,
                        const ks_selector *selector, ks_entries *candidates) {
    ks_alternatives required = ks_required_labels(arena, selector->labels);
    if (narrows(scope, selector->namespace))
        require(arena, &required, namespace_term(selector->namespace));
    if (selector->name.size) require(arena, &required, name_term(selector->name));
    if (required.count == 0 || !index_part(store, arena, scope)) return false;

    cover least = {.count = SIZE_MAX};
    KS_EACH(ks_map, terms, required) {
        cover one = cover_of(store, arena, scope, *terms);
        if (one.count < least.count) least = one;
    }
    *candidates = (ks_entries){ks_allocate(arena, least.count * sizeof(ks_entry *)), least.count};
    /* A list has its newest first, and the order of arrival needs the least sorting. */
    for (size_t i = 0, left = least.count; i < least.lists.count; i++) {
        for (const ks_posting *at = least.lists.items[i]->first; at; at = at->next)
            candidates->items[--left] = at->entry;
    }
    return true;
}
