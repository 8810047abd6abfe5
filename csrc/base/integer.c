#include "base/integer.h"

enum { LARGEST_EXPONENT = 100000000 };

static bool multiply_by_ten(int64_t *value, int64_t times) {
    for (; times > 0 && *value != 0; times--) {
        if (*value > KS_INT_BOUND / 10) return false;
        *value *= 10;
    }
    return true;
}

static bool parse_exponent(const char *p, const char *end, int64_t *exponent) {
    bool negative = p < end && *p == '-';
    if (p < end && (*p == '-' || *p == '+')) p++;
    if (p == end) return false;
    for (*exponent = 0; p < end; p++) {
        if (!ks_is_digit(*p)) return false;
        if (*exponent < LARGEST_EXPONENT) *exponent = *exponent * 10 + (*p - '0');
    }
    if (negative) *exponent = -*exponent;
    return true;
}

/* By hand, because strtod obeys the host's locale and rounds above 2^53. */
ks_int ks_int_parse(ks_text number) {
    const ks_int absent = {0};
    if (number.size == 0) return absent;
    const char *p = number.data, *end = p + number.size;
    bool negative = *p == '-', in_fraction = false;
    p += negative;
    if (p == end || !ks_is_digit(*p)) return absent;

    int64_t value = 0, trailing_zeros = 0, fraction_digits = 0, exponent = 0;
    for (; p < end && (ks_is_digit(*p) || (*p == '.' && !in_fraction)); p++) {
        if (*p == '.') {
            in_fraction = true;
            continue;
        }
        fraction_digits += in_fraction;
        if (*p == '0') {
            trailing_zeros++;
            continue;
        }
        if (!multiply_by_ten(&value, trailing_zeros + 1)) return absent;
        value += *p - '0';
        trailing_zeros = 0;
    }
    if (p < end && !((*p == 'e' || *p == 'E') && parse_exponent(p + 1, end, &exponent))) {
        return absent;
    }
    int64_t scale = exponent + trailing_zeros - fraction_digits;
    if ((scale < 0 && value != 0) || !multiply_by_ten(&value, scale) || !ks_int_fits(value)) {
        return absent;
    }
    return ks_int_of(negative ? -value : value);
}
