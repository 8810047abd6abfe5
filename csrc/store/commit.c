#include "store/commit.h"

typedef struct ks_commit {
    struct ks_commit *next;
    ks_scope *scope;
    ks_selection list;
    ks_context context;
    size_t marked;       /* of the list's records, those whose entries are `is_in_list` */
    ks_entry *unchecked; /* the first that the list may lack */
} ks_commit;

ks_selection *ks_begin_commit(ks_store *store, const ks_context *context, ks_scope *scope) {
    ks_commit *commit = ks_allocated(context->arena, malloc(sizeof *commit)), **place;
    *commit = (ks_commit){.scope = scope, .context = *context, .unchecked = scope->first};
    for (ks_entry *entry = scope->first; entry; entry = entry->next) entry->is_in_list = false;
    for (place = &store->commits; *place;) place = &(*place)->next;
    *place = commit;
    return &commit->list;
}

static void drop_first(ks_store *store) {
    ks_commit *commit = store->commits;
    store->commits = commit->next;
    ks_selection_free(&commit->list);
    free(commit);
}

/* Deletions come first, so that an object leaves before its namesake comes. */
static bool step(ks_store *store, ks_commit *commit) {
    ks_selection *list = &commit->list;
    ks_entry *entry = commit->unchecked;
    if (ks_match_next(list, commit->context.arena)) return true;
    if (entry && commit->marked < list->matches) {
        entry = ks_entry_for(store, commit->scope, &list->items[commit->marked++].record->object);
        if (entry) entry->is_in_list = true;
    } else if (entry) {
        commit->unchecked = entry->next;
        ks_delete_if_unlisted(store, &commit->context, entry);
    } else {
        const ks_selected *listed = ks_next_match(list);
        if (!listed) return false;
        ks_store_apply(store, &commit->context, commit->scope, listed->record, false);
    }
    return true;
}

bool ks_commit_next(ks_store *store, ks_arena *arena) {
    if (!store->commits) return false;
    ks_arena_reset(arena);
    store->commits->context.arena = arena;
    if (!step(store, store->commits)) drop_first(store);
    return true;
}

void ks_free_commits(ks_store *store) {
    while (store->commits) drop_first(store);
}
