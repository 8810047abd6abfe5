/* Roots that are never read, and may not exist: the cluster's own words name them. */
#ifndef KS_EXPLAIN_NAMED_ROOT_H
#define KS_EXPLAIN_NAMED_ROOT_H

#include "explain/diagnosis.h"

/* Sets the root and the hint, if the cause is one whose words can name them. */
void ks_find_named_root(const ks_query *q, ks_diagnosis *d);

/* Such as "Secret database in namespace shop". */
ks_text ks_describe_name(ks_arena *arena, ks_object_name named);

/* Whether it has only what most objects' names may have. */
bool ks_is_a_name(ks_text text);

#endif
