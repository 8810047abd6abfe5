#include "base/duration.h"

#include "base/format.h"
#include "base/timestamp.h"

#include <stdio.h>

static const struct {
    const char *name;
    double seconds;
} units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
             {"m", 60},    {"h", 3600},  {"d", 86400}};

/* Digits, with at most one point among them. strtod would go by the host's locale. */
static double take_amount(const char **at, const char *end) {
    const char *p = *at;
    double digits = 0, scale = 1;
    for (; p < end && ks_is_digit(*p); p++) digits = digits * 10 + (*p - '0');
    if (end - p > 1 && *p == '.' && ks_is_digit(p[1])) {
        for (p++; p < end && ks_is_digit(*p); p++) {
            if (scale > 1e18) continue;
            digits = digits * 10 + (*p - '0');
            scale *= 10;
        }
    }
    *at = p;
    return digits / scale;
}

/* 0 if it is none. */
static double take_unit(const char **at, const char *end) {
    const char *start = *at;
    while (*at < end && ks_is_alphanumeric(**at) && !ks_is_digit(**at)) ++*at;
    for (size_t i = 0; i < KS_COUNT(units); i++) {
        if (ks_is(ks_text_between(start, *at), units[i].name)) return units[i].seconds;
    }
    return 0;
}

double ks_duration_parse(ks_text text) {
    if (text.size == 0) return -1;
    double total = 0;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        const char *start = at;
        double amount = take_amount(&at, end);
        if (at == start) return -1;
        bool has_point = memchr(start, '.', (size_t)(at - start));
        bool is_all =
            start == text.data && (at == end || (at + 1 == end && *at == '.' && !has_point));
        if (is_all && ks_is_digit(*start)) return amount;
        double unit = take_unit(&at, end);
        if (unit == 0) return -1;
        total += amount * unit;
    }
    return total;
}

ks_text ks_duration_format(ks_arena *arena, double seconds) {
    if (seconds >= 10)
        return ks_age_format(arena, seconds < 0x1p62 ? (int64_t)seconds : KS_INT_BOUND);
    char written[sizeof "10.0" + 8];
    (void)snprintf(written, sizeof written, "%.1f", seconds > 0 ? seconds : 0);
    ks_text number = ks_text_of(written);
    if (ks_ends_with(number, ".0")) number.size -= 2;
    return ks_format(arena, "%ts", number);
}
