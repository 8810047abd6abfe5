/* Which objects of a kind are meant, matched as the API server does. */
#ifndef KS_STORE_SELECTOR_H
#define KS_STORE_SELECTOR_H

#include "store/record.h"

/* An empty part selects everything. */
typedef struct {
    ks_text namespace, name, labels, fields;
    ks_text owner; /* a uid, which no server selects by, so no scope has one */
} ks_selector;

/* Says what is wrong with its labels or fields, if anything is. */
ks_text ks_check_selector(ks_arena *arena, const ks_selector *selector, ks_text kind_name,
                          const ks_kind *kind);

/* A match has one of the labels in each of these. */
typedef KS_LIST(ks_map) ks_alternatives;

/* What the `=` and `in` of a label selector demand. It must have been checked. */
ks_alternatives ks_required_labels(ks_arena *arena, ks_text selector);

/* The fields that tell many objects apart, such as a pod's node: those that an object has, and
 * those that a checked field selector demands. */
ks_map ks_indexed_fields_of(ks_arena *arena, const ks_object *object);
ks_map ks_required_fields(ks_arena *arena, ks_text selector);

/* An object and its JSON, which a few fields need. That is in the record, if it has one. */
typedef struct {
    const ks_object *object;
    const ks_record *record;
    ks_text json;
} ks_candidate;

/* For a selector that has been checked. Sets `problem` if the object cannot be matched. */
bool ks_selects(ks_arena *arena, const ks_selector *selector, ks_candidate candidate,
                ks_text *problem);

#endif
