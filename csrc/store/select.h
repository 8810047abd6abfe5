/* The records of a scope that a selector matches, in the order of a list. It is made at one instant
 * and has references of its own, so it can be gone through a step at a time while the store
 * changes. Its functions raise through their arena. */
#ifndef KS_STORE_SELECT_H
#define KS_STORE_SELECT_H

#include "base/sort.h"
#include "store/store.h"

typedef struct {
    ks_record *record;
    ks_entry *entry; /* only until the store changes */
} ks_selected;

/* A zeroed one is empty. */
typedef struct {
    ks_selected *items; /* the matches so far come first */
    size_t count, tested, matches, given;
    ks_selector selector;
    bool is_in_server_order; /* and not in that of its candidates */
    ks_sorting sorting;
} ks_selection;

/* Both fill an empty selection. The second leaves room for records that are matches already. */
void ks_select(ks_selection *selection, ks_store *store, ks_arena *arena, ks_scope *scope,
               const ks_selector *selector);
void ks_reserve_matches(ks_selection *selection, ks_arena *arena, size_t count);

/* Takes over the reference. */
void ks_add_match(ks_selection *selection, ks_record *record);

/* Tests one candidate, or takes a step in sorting the matches. False once neither is left to do. */
bool ks_match_next(ks_selection *selection, ks_arena *arena);

/* After that, each match in turn, and then NULL. */
const ks_selected *ks_next_match(ks_selection *selection);

/* Leaves it empty. */
void ks_selection_free(ks_selection *selection);

/* Raises if the record cannot be matched. */
bool ks_selects_record(ks_arena *arena, const ks_selector *selector, const ks_record *record);

#endif
