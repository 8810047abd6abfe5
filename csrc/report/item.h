/* A diagnosis as reports and formats read it. It comes from a table, since it may have been saved,
 * or given an action by a policy. */
#ifndef KS_REPORT_ITEM_H
#define KS_REPORT_ITEM_H

#include "base/format.h"
#include "rules/state.h"

/* The `data` of a text that it lacks is NULL. */
typedef struct ks_item {
    ks_object_name object, root;
    ks_text status, reason, basis, cause, detail, action;
    ks_texts warnings; /* their reasons */
    ks_texts missing;
    ks_int since, affected_pods;
    bool has_warnings, has_missing; /* even if they are empty */
    bool is_final, is_done, is_undone, is_unavailable;
    const struct ks_item *last_job;
} ks_item;

/* A wait's own NotFound counts as Failed. */
ks_status_id ks_status_of_item(const ks_item *item);

/* A CronJob is always Current, so in a report it stands as its last Job does if that is in
 * trouble. */
bool ks_stands_as_last_job(const ks_item *item, bool is_of_wait);

/* A wait's item is ok only if it is done. */
ks_state_id ks_state_of_item(const ks_item *item, bool is_of_wait);

/* Whether there is nothing to tell but its name. */
bool ks_is_fine(const ks_item *item);

/* For the order in which objects are told of: its state, or KS_FINE, which comes last. */
enum { KS_FINE = -1 };
int ks_urgency_of(const ks_item *item);

/* Whether its first warning is what keeps it from being done, under `strict`. */
bool ks_is_held_by_warning(const ks_item *item);

/* Whether a warning only says that the last Job, which the item is shown as, has failed. */
bool ks_is_needless_warning(const ks_item *item, ks_text reason);

/* The same for all that name one object. */
ks_text ks_key_of_name(ks_arena *arena, ks_object_name name);

#endif
