/* Counts pods by status, phase and cause, with no table for each. */
#ifndef KS_BIND_TALLY_H
#define KS_BIND_TALLY_H

#include "bind/call.h"
#include "rules/cause.h"
#include "rules/status.h"

enum { KS_COMMON_PHASES = 4 };

/* Start it zeroed but for `call` and `slot`, where the tally table is. */
typedef struct {
    ks_call *call;
    int slot;
    int64_t total, by_status[KS_STATUS_COUNT], by_cause[KS_CAUSE_COUNT], by_phase[KS_COMMON_PHASES];
} ks_tally;

/* Raises if the pod cannot be judged. */
void ks_tally_pod(ks_tally *tally, const ks_object *pod);

/* Adds the counts to the table. */
void ks_flush_tally(const ks_tally *tally);

#endif
