/* What a registry's answer says is wrong with a pull. */
#ifndef KS_EXPLAIN_PULL_H
#define KS_EXPLAIN_PULL_H

#include "explain/diagnosis.h"

/* For a diagnosis whose field is the image: sets its message, and the hint unless it has one. */
void ks_explain_pull(const ks_query *q, ks_diagnosis *d);

#endif
