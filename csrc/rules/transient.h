/* Tells from a kubelet's words that it is the cluster that failed, and not what was asked of it. */
#ifndef KS_RULES_TRANSIENT_H
#define KS_RULES_TRANSIENT_H

#include "rules/cause.h"

/* Corrects a blame whose detail shows such a failure, or a lack of memory as a container starts. */
void ks_refine_by_detail(ks_blame *blame);

#endif
