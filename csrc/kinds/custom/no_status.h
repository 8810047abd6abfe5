/* Whether a custom resource with no status is still to get one. */
#ifndef KS_KINDS_CUSTOM_NO_STATUS_H
#define KS_KINDS_CUSTOM_NO_STATUS_H

#include "explain/diagnosis.h"

/* Overturns the Current verdict of such an object, if its kind gets a status. */
void ks_await_status(const ks_query *q, ks_diagnosis *d);

/* Adds the hint, if the object is held back only for having no status at all. */
void ks_hint_at_operator(ks_arena *arena, ks_diagnosis *d);

/* Joins an object of a kind that is not known to what tells whether it gets a status. */
void ks_edges_for_status(ks_arena *arena, const ks_object *object, ks_reference_edges *edges);

#endif
