/* Why no node takes a pod: the scheduler's reasons, held against the Nodes. */
#ifndef KS_EXPLAIN_PLACEMENT_H
#define KS_EXPLAIN_PLACEMENT_H

#include "explain/diagnosis.h"

/* Whether no node could take the pod to blame even if all were empty and well. */
bool ks_could_never_fit(const ks_query *q, const ks_diagnosis *d);

/* Sets the field and the hint, if one setting keeps the pod off every node. */
void ks_find_constraint(const ks_query *q, ks_diagnosis *d);

#endif
