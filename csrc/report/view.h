/* What every format shows of a report or a wait's result: rows, incidents and totals. */
#ifndef KS_REPORT_VIEW_H
#define KS_REPORT_VIEW_H

#include "base/dictionary.h"
#include "report/item.h"

typedef enum {
    KS_NO_SEVERITY,
    KS_SEVERITY_NOTICE,
    KS_SEVERITY_WARNING,
    KS_SEVERITY_ERROR
} ks_severity;

typedef enum { KS_TEST_PASSED, KS_TEST_SKIPPED, KS_TEST_FAILED } ks_test_outcome;

/* One workload, or pods that have the same status, cause, action and warnings. */
typedef struct {
    ks_item item; /* the first member */
    ks_state_id state;
    size_t size;
    size_t incident;   /* a position from 1, or 0 for none */
    ks_texts warnings; /* their reasons, once each */
    bool shows_warnings;
} ks_row;

typedef KS_LIST(const ks_row *) ks_rows;

static inline bool ks_is_row_done(const ks_row *row) { return row->state <= KS_WARNED; }

typedef struct {
    const ks_row *first; /* NULL if a saved report has been cut down to none of its items */
    ks_rows rows;        /* the most urgent first */
    size_t size;
    ks_int since;
} ks_shown_incident;

typedef struct {
    ks_text name;
    size_t count;
    ks_state_id state; /* for a cause, the worst that has it */
} ks_count;

typedef KS_LIST(ks_count) ks_counts;

/* Start it zeroed but for the first group. It borrows its items' texts. */
typedef struct {
    ks_arena *arena;
    bool is_wait, has_failed;     /* the second only for a wait */
    bool has_policy, has_warning; /* of a report as a whole */
    int64_t current;              /* how many items a report counts as Current */

    KS_LIST(ks_row) rows; /* in the order of their first members */
    KS_LIST(ks_shown_incident) incidents;
    ks_dictionary incident_of, row_of, missing;

    ks_rows worst_first;
    ks_rows fine;     /* the targets of a failed wait, if several can share one note */
    ks_rows others;   /* neither those, nor in an incident */
    ks_counts causes; /* commonest first */
    ks_counts totals; /* by state, worst first, even when zero; KS_WARNED counts as KS_OK */
    size_t total, unlisted, warned;
    ks_state_id state;
    ks_severity severity;
} ks_view;

/* Incidents come first, each followed by the names of what it holds up. */
void ks_add_incident(ks_view *view);
void ks_add_to_incident(ks_view *view, ks_object_name name);

/* Returns the index of the row that the item has begun or joined. */
size_t ks_add_to_view(ks_view *view, ks_arena *scratch, const ks_item *shown, ks_state_id state);

/* Fills in the last group. Nothing can be added afterwards. */
void ks_finish_view(ks_view *view);

ks_severity ks_severity_of(const ks_view *view, const ks_row *row);

/* A wait's target must be done. In a report, work under way is skipped; under a policy, so is all
 * that it does not fail or retry, as the exit code goes by that. */
ks_test_outcome ks_test_outcome_of(const ks_view *view, const ks_row *row);

#endif
