/* A release's records, as they are at one moment or as a wait has seen them come and go. */
#ifndef KS_HELM_HISTORY_H
#define KS_HELM_HISTORY_H

#include "base/index.h"
#include "helm/standing.h"

/* Start it zeroed, but for the first two fields and the demand's revision. */
typedef struct {
    bool is_followed;     /* by a wait, so it adds to the demand what it sees */
    bool awaits_deletion; /* so no record is kept once Helm deletes it */
    ks_helm_demand demand;
    ks_index records;
    bool has_begun;  /* it has been asked once, which was when the wait began */
    ks_int removed;  /* the id of a record that is kept, though Helm is deleting it */
    ks_int rollback; /* the id of the last that was seen as pending-rollback */
} ks_helm_history;

typedef struct {
    int64_t id;
    ks_record *record;
    bool is_new, is_deleted;
} ks_helm_change;

void ks_history_observe(ks_helm_history *history, ks_arena *arena, ks_helm_change change);

/* Updates the demand. To be called once the records have been listed, and after each batch of
 * changes: a list has them in the order of their names. */
void ks_history_review(ks_helm_history *history, ks_arena *arena);

ks_helm_records ks_present_records(const ks_helm_history *history, ks_arena *arena);

/* Those that the release had when the wait began. Raises if it had gone already. */
ks_object_targets ks_first_objects(const ks_helm_history *history, const ks_helm_reader *reader);

/* Why there is no revision, if there is more to say than that; and perhaps a hint. */
ks_text ks_explain_absence(const ks_helm_history *history, ks_arena *arena, const char **hint);

void ks_history_free(ks_helm_history *history);

#endif
