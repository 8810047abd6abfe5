#ifndef KS_IO_CLOCK_H
#define KS_IO_CLOCK_H

/* Seconds, with fractions. */
double ks_monotonic_time(void);
double ks_unix_time(void);
double ks_processor_time(void); /* of this thread */

/* A signal cuts it short. */
void ks_sleep(double seconds);

#endif
