/* How badly a diagnosis stands. Counts, ranks, formats and alerts all go by this. */
#ifndef KS_RULES_STATE_H
#define KS_RULES_STATE_H

#include "rules/status.h"

/* From best to worst. What is stuck has a cause and may recover; what is busy has no cause. */
typedef enum { KS_OK, KS_WARNED, KS_BUSY, KS_STUCK, KS_BROKEN } ks_state_id;

static inline ks_state_id ks_state_of(ks_status_id status, bool has_cause, bool has_warning) {
    if (status == KS_CURRENT) return has_warning ? KS_WARNED : KS_OK;
    if (status == KS_FAILED) return KS_BROKEN;
    return has_cause ? KS_STUCK : KS_BUSY;
}

#endif
