#ifndef KS_IO_CLOCK_H
#define KS_IO_CLOCK_H

#include <time.h>

static inline double ks_seconds_of(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Seconds, with fractions. */
double ks_monotonic_time(void);
double ks_unix_time(void);
double ks_processor_time(void); /* of this thread */

/* A signal cuts it short. */
void ks_sleep(double seconds);

#endif
