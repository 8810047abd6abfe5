/* Edits that a controller has yet to see, where `status.observedGeneration` does not show them. */
#ifndef KS_KINDS_CUSTOM_UNSEEN_H
#define KS_KINDS_CUSTOM_UNSEEN_H

#include "explain/diagnosis.h"

/* Says which edit, if the object itself shows one. `is_done` is what its status says. */
ks_text ks_unseen_edit(ks_arena *arena, const ks_object *object, bool is_done);

/* The same for the Deployment that a Rollout takes its template from. */
ks_text ks_unseen_edit_of_workload(const ks_query *q);

void ks_edge_to_workload(ks_arena *arena, const ks_object *object, ks_reference_edges *edges);

#endif
