/* An integer that may be absent. A zeroed one is absent, so a zeroed model is an empty object. */
#ifndef KS_BASE_INTEGER_H
#define KS_BASE_INTEGER_H

#include "base/text.h"

#include <stdint.h>

/* Values lie strictly within this, so rules can subtract any two without overflow. */
#define KS_INT_BOUND ((int64_t)1 << 62)

typedef struct {
    int64_t biased;
} ks_int;

static inline bool ks_int_fits(int64_t value) {
    return value > -KS_INT_BOUND && value < KS_INT_BOUND;
}

static inline int64_t ks_at_most(int64_t value, int64_t most) {
    return value < most ? value : most;
}

static inline int64_t ks_at_least(int64_t value, int64_t least) {
    return value > least ? value : least;
}

static inline ks_int ks_int_of(int64_t value) { return (ks_int){value + KS_INT_BOUND}; }

static inline bool ks_has(ks_int number) { return number.biased != 0; }

static inline int64_t ks_or(ks_int number, int64_t absent) {
    return ks_has(number) ? number.biased - KS_INT_BOUND : absent;
}

static inline ks_int ks_first(ks_int a, ks_int b) { return ks_has(a) ? a : b; }

/* An absent integer is below every other. */
static inline bool ks_above(ks_int a, ks_int b) { return a.biased > b.biased; }

static inline ks_int ks_max(ks_int a, ks_int b) { return ks_above(b, a) ? b : a; }

/* Of those that are present. */
static inline ks_int ks_min(ks_int a, ks_int b) {
    return !ks_has(a) || (ks_has(b) && ks_above(a, b)) ? b : a;
}

/* The value of a number in JSON's syntax, such as 3, 3.0 or 3e2. Absent unless it is whole. */
ks_int ks_int_parse(ks_text number);

#endif
