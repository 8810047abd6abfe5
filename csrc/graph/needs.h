/* What a diagnosis consulted, and so what has to be fetched for it to be whole. */
#ifndef KS_GRAPH_NEEDS_H
#define KS_GRAPH_NEEDS_H

#include "model/object.h"

/* With no namespace, it is in any. An `api_version` of "GROUP/" is any version of that group. */
typedef struct {
    ks_text kind, api_version, namespace, selector, field_selector, name;
    bool is_minor; /* not worth a mention if it cannot be read */
} ks_need;

typedef KS_LIST(ks_need) ks_need_list;

typedef enum { KS_UNASKED, KS_ASKED, KS_LISTED, KS_REFUSED } ks_coverage;

/* Which events and references are needed depends on the objects, so those are to be fetched first.
 */
typedef struct {
    ks_need_list objects, events, references;
    bool has_all_events; /* of the namespace */
    ks_text plural;      /* of the target's kind, which only its source can know */

    /* Once a need has been listed, what the graph lacks of it does not exist. */
    ks_coverage (*coverage_of)(void *store, ks_arena *arena, ks_need need);
    void *store;
    bool is_closed_world; /* so what is refused was only not saved */
} ks_needs;

void ks_need_objects(ks_arena *arena, ks_needs *needs, ks_need need);

void ks_need_reference(ks_arena *arena, ks_needs *needs, ks_need need);

/* The events with this value in a field. Beyond a few such lists, one of the
 * whole namespace takes their place. */
void ks_need_events(ks_arena *arena, ks_needs *needs, ks_text namespace, const char *field,
                    ks_text value);

#endif
