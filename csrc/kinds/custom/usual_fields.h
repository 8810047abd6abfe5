/* What the fields of a status usually mean, at any depth, in a kind that nobody has listed. */
#ifndef KS_KINDS_CUSTOM_USUAL_FIELDS_H
#define KS_KINDS_CUSTOM_USUAL_FIELDS_H

#include "kinds/custom/signal.h"

#define KS_STATE_KEYS "phase state status health"

/* The status's own conditions are to be read first. */
void ks_read_usual_fields(ks_signals *signals);

bool ks_has_end_time(const ks_value *holder);

#endif
