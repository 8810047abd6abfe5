/* What the conditions of a kind that nobody has listed usually mean. */
#ifndef KS_KINDS_CUSTOM_USUAL_CONDITIONS_H
#define KS_KINDS_CUSTOM_USUAL_CONDITIONS_H

#include "kinds/custom/signal.h"

/* `is_top` is for the object's own list, and not that of one of its parts. */
void ks_read_usual_conditions(ks_signals *signals, const ks_value *list, bool is_top);

/* What a phase says. A run is not done while it is running. */
ks_health_state ks_health_of_state(const ks_signals *signals, ks_text state);

/* Whether a type or a key is about a task that the object can do without, such as its backups. */
bool ks_is_side_task(const ks_signals *signals, ks_texts words);

#endif
