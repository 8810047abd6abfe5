/* What a wait's `condition` and `jsonpath` demand of an object, as `kubectl wait --for` means it.
 */
#ifndef KS_KINDS_CRITERIA_H
#define KS_KINDS_CRITERIA_H

#include "path/set.h"

/* A zeroed one demands nothing. It lives as long as the arena that it was filled with. */
typedef struct {
    KS_LIST(ks_pair) conditions; /* a type and its status */
    ks_path_set paths;
} ks_criteria;

/* These take texts such as Ready=False and {.status.phase}=Bound, and raise if one is wrong. */
void ks_demand_condition(ks_arena *arena, ks_criteria *criteria, ks_text text);
void ks_demand_path(ks_arena *arena, ks_criteria *criteria, ks_text text);

/* Says why the object does not meet the first that it fails, or nothing if it meets them all.
 * Only paths read `json`. */
ks_text ks_check_criteria(const ks_input *in, const ks_criteria *criteria, const ks_object *object,
                          ks_text json);

#endif
