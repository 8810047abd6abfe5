/* How operators usually say how an object stands, for the kinds that nobody has listed. */
#ifndef KS_KINDS_CUSTOM_CONVENTIONS_H
#define KS_KINDS_CUSTOM_CONVENTIONS_H

#include "kinds/custom/signal.h"

void ks_read_by_conventions(ks_signals *signals, ks_int wanted_replicas);

bool ks_is_named_like_a_run(ks_arena *arena, const ks_object *object);

/* By its kind's name, and an end time in its status. */
bool ks_is_like_an_ended_run(const ks_object *object);

#endif
