/* An inverted index of a scope's entries: by namespace, name, owner, each label and a few fields.
 */
#include "store/store.h"

/* A command selects from a scope once or twice, which costs less than indexing it. */
enum { MOST_SCANS = 2 };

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

static ks_pair owner_term(ks_text uid) { return (ks_pair){ks_text_of("owned by"), uid}; }

/* What is malformed is a candidate for every selector, which must get to say so. */
static ks_pair flaw_term(void) { return (ks_pair){.key = ks_text_of("with a flaw")}; }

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
    const ks_object *object = &entry->record->object;
    const ks_metadata *meta = &object->meta;
    const ks_arena mark = *arena;
    ks_map fields = ks_indexed_fields_of(arena, object);
    ks_remove_postings(store, entry);
    size_t most = 2 + meta->owners.count + meta->labels.count + fields.count;
    ks_posting *next = entry->postings = ks_allocated(arena, calloc(most + 1, sizeof *next));
    if (object->flaws.count) {
        post(store, arena, entry, next, flaw_term());
    } else {
        next = post(store, arena, entry, next, namespace_term(meta->namespace));
        next = post(store, arena, entry, next, name_term(meta->name));
        KS_EACH(ks_owner, owner, meta->owners)
            next = post(store, arena, entry, next, owner_term(owner->uid));
        KS_EACH(ks_pair, label, meta->labels) next = post(store, arena, entry, next, *label);
        KS_EACH(ks_pair, field, fields) next = post(store, arena, entry, next, *field);
    }
    ks_arena_rewind(arena, mark);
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

static int arrival_order(const void *left, const void *right) {
    return KS_ORDER((*(ks_entry *const *)left)->position, (*(ks_entry *const *)right)->position);
}

bool ks_find_candidates(ks_store *store, ks_arena *arena, ks_scope *scope,
                        const ks_selector *selector, ks_entries *candidates) {
    ks_alternatives required = ks_required_labels(arena, selector->labels);
    if (narrows(scope, selector->namespace))
        require(arena, &required, namespace_term(selector->namespace));
    if (selector->name.size) require(arena, &required, name_term(selector->name));
    if (selector->owner.size) require(arena, &required, owner_term(selector->owner));
    ks_map fields = ks_required_fields(arena, selector->fields);
    KS_EACH(ks_pair, field, fields) require(arena, &required, *field);
    if (required.count == 0 || scope->requests++ < MOST_SCANS || !index_part(store, arena, scope))
        return false;

    cover least = {.count = SIZE_MAX};
    for (size_t i = 0; i < required.count; i++) {
        *(ks_pair *)KS_ADD(arena, required.items[i]) = flaw_term();
        cover one = cover_of(store, arena, scope, required.items[i]);
        if (one.count < least.count) least = one;
    }
    *candidates = (ks_entries){ks_allocate(arena, least.count * sizeof(ks_entry *)), least.count};
    /* A list has its newest first, and the order of arrival needs the least sorting. */
    for (size_t i = 0, left = least.count; i < least.lists.count; i++) {
        for (const ks_posting *at = least.lists.items[i]->first; at; at = at->next)
            candidates->items[--left] = at->entry;
    }
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (store->is_in_given_order) KS_SORT(*candidates, arrival_order);
    return true;
}
