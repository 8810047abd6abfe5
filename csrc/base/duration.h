/* Durations as Go and kubectl write them, in seconds. */
#ifndef KS_BASE_DURATION_H
#define KS_BASE_DURATION_H

#include "base/arena.h"

/* A number of seconds, or text such as 90s or 1h30m. Negative when it is neither. */
double ks_duration_parse(ks_text text);

/* Like an age, but precise for the short times that a wait takes. */
ks_text ks_duration_format(ks_arena *arena, double seconds);

#endif
