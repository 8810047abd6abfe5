#include "io/clock.h"

#include <time.h>

static double read_clock(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double ks_monotonic_time(void) { return read_clock(CLOCK_MONOTONIC); }

double ks_unix_time(void) { return read_clock(CLOCK_REALTIME); }

double ks_processor_time(void) { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

void ks_sleep(double seconds) {
    struct timespec time = {.tv_sec = (time_t)seconds};
    time.tv_nsec = (long)((seconds - (double)time.tv_sec) * 1e9);
    nanosleep(&time, NULL);
}
