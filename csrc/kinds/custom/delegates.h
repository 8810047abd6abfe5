/* Some kinds are ready as soon as they have made other objects, their delegates, which do what was
 * asked for. A row of known kinds names those. */
#ifndef KS_KINDS_CUSTOM_DELEGATES_H
#define KS_KINDS_CUSTOM_DELEGATES_H

#include "explain/diagnosis.h"

/* Makes the diagnosis that of its worst delegate, if that is worse, and says whether it did. */
bool ks_judge_by_delegates(const ks_query *q, ks_diagnosis *d);

/* Whether the subject is being asked as a delegate of the object above it. */
bool ks_is_delegate(const ks_query *q);

/* Those that its status names. Judging by them notes their need. */
ks_objects ks_named_delegates(const ks_query *q);

void ks_edge_to_delegate(ks_arena *arena, const ks_object *object, ks_reference_edges *edges);

#endif
