/* Kubernetes' quantities, such as 250m, 1.5Gi or 1e3. */
#ifndef KS_BASE_QUANTITY_H
#define KS_BASE_QUANTITY_H

#include "base/text.h"

/* 0 for what is not a quantity. */
double ks_quantity_parse(ks_text text);

/* Whether `a` is more than `b`, by more than rounding could make it. */
static inline bool ks_is_more(double a, double b) { return a > b * (1 + 1e-12); }

#endif
