/* A report in the making: it counts and orders its items, and finds what holds up several. */
#ifndef KS_REPORT_REPORT_H
#define KS_REPORT_REPORT_H

#include "base/dictionary.h"
#include "report/item.h"

/* An item that goes before the healthy ones. */
typedef struct {
    size_t arrival; /* how many such came before it */
    int rank;
    ks_object_name object;
    bool has_claim_as_root;
    size_t own_key, root_key, words_key; /* with a cause: positions in `keys` from 1, or 0 */
} ks_trouble;

/* Start it zeroed but for the first two. It keeps copies of what it needs of an item. */
typedef struct {
    ks_arena *arena;
    bool lists_only_trouble;
    size_t total;
    ks_dictionary by_status, by_cause;
    ks_dictionary keys; /* that incidents can have, with how many items each is the root of */
    ks_dictionary roots, needed_kinds;
    KS_LIST(ks_trouble) troubles;
} ks_report;

typedef enum { KS_LEFT_OUT, KS_AMONG_TROUBLED, KS_AMONG_HEALTHY } ks_listing;

/* An extra is an item only while it is troubled, so it is counted last. Its root is noted first. */
void ks_note_root(ks_report *report, ks_arena *scratch, const ks_item *item);

/* Notes the kinds that could not be read for an item. A report does without an extra's. */
void ks_note_missing(ks_report *report, const ks_item *item, ks_texts kinds);

/* Whether an extra needs no item of its own, as a claim does that is already an item's root. */
bool ks_is_told_as_root(const ks_report *report, ks_arena *scratch, ks_object_name extra);

/* Healthy items must come in order. `shown` is the item, or what stands in for it. */
ks_listing ks_count_item(ks_report *report, ks_arena *scratch, const ks_item *shown);

/* By status; then those that a policy fails, those with a cause or a warning, and the rest. */
void ks_order_troubles(ks_report *report);

typedef struct {
    KS_LIST(const ks_trouble *) items;
    bool has_root; /* its first item's, or else that item itself */
} ks_incident;

typedef KS_LIST(ks_incident) ks_incidents;

/* One root, or one cause in the same words, among troubles that are in order. Largest first. */
ks_incidents ks_find_incidents(const ks_report *report);

typedef struct {
    ks_texts unread;      /* the report's own kinds that could not be read */
    ks_dictionary errors; /* by kind, the HTTP status of a list that failed, or 0 */
    bool lacks_events;
} ks_gaps;

/* The kinds that could not be read, with pods and events last. */
ks_texts ks_missing_kinds(ks_report *report, const ks_gaps *gaps);

/* Whether a gate cannot pass without one of those. */
bool ks_is_refused_kind(const ks_gaps *gaps, ks_text kind);

#endif
