#ifndef KS_IO_CLOCK_H
#define KS_IO_CLOCK_H

#include <stdbool.h>

/* Seconds, with fractions. */
double ks_monotonic_time(void);
double ks_unix_time(void);

/* False when a signal cut it short. */
bool ks_sleep(double seconds);

#endif
