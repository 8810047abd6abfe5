/* How much of a long work one call from Lua does, so that the caller can give its host a turn. */
#ifndef KS_BIND_SLICE_H
#define KS_BIND_SLICE_H

#include "io/clock.h"

#include <stdbool.h>

/* Start it zeroed. */
typedef struct {
    int steps;
    double end;
} ks_slice;

/* Counts a step, unless the slice is over: after 256, or about a millisecond. A short work never
 * reads the clock. */
static inline bool ks_may_step(ks_slice *slice) {
    enum { MOST_STEPS = 256, STEPS_PER_READING = 8 };
    if (slice->steps && slice->steps < MOST_STEPS && slice->steps % STEPS_PER_READING == 0) {
        double now = ks_monotonic_time();
        if (slice->steps == STEPS_PER_READING) slice->end = now + 0.001;
        if (now > slice->end) slice->steps = MOST_STEPS;
    }
    return slice->steps < MOST_STEPS && ++slice->steps;
}

#endif
