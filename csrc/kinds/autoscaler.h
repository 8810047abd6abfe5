/* What the owner of an autoscaler asks of it. */
#ifndef KS_KINDS_AUTOSCALER_H
#define KS_KINDS_AUTOSCALER_H

#include "rules/status.h"

/* Adds the warning NoMetrics, if its controller has tried and could get none. */
void ks_warn_if_without_metrics(ks_arena *arena, const ks_object *object, ks_verdict *verdict);

#endif
