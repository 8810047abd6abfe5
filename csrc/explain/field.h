/* The setting to look at. There is one only where the evidence points to it. */
#ifndef KS_EXPLAIN_FIELD_H
#define KS_EXPLAIN_FIELD_H

#include "explain/diagnosis.h"

/* For a diagnosis whose root has been found. It may also give a hint that fits better. */
void ks_find_field(const ks_query *q, ks_diagnosis *d);

#endif
