/* A whole list takes the place of what a scope had, a step at a time. Until the last step the store
 * has a state that never existed, so nothing else may read or change it. */
#ifndef KS_STORE_COMMIT_H
#define KS_STORE_COMMIT_H

#include "store/select.h"

/* Returns the empty selection that is to be filled with the list, before any step. Only the times
 * of the context are kept. */
ks_selection *ks_begin_commit(ks_store *store, const ks_context *context, ks_scope *scope);

/* Takes a step, and resets the arena. False if none was left. */
bool ks_commit_next(ks_store *store, ks_arena *arena);

void ks_free_commits(ks_store *store);

#endif
