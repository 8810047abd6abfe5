/* RFC 3339 times as Unix seconds, with no help from the host's time zone or locale. */
#ifndef KS_BASE_TIMESTAMP_H
#define KS_BASE_TIMESTAMP_H

#include "base/arena.h"
#include "base/integer.h"

/* Takes offsets and drops fractions. Absent when the text is not a time. */
ks_int ks_time_parse(ks_text text);

/* Whether RFC 3339 can write this time. */
bool ks_time_fits(int64_t seconds);

/* In UTC. Empty for an absent time. */
ks_text ks_time_format(ks_arena *arena, ks_int time);

/* A length of time as in kubectl's AGE column, such as 4m10s. */
ks_text ks_age_format(ks_arena *arena, int64_t seconds);

#endif
