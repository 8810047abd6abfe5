#include "base/quantity.h"

#include "base/integer.h"

static double scaled(double value, double base, int64_t exponent) {
    enum { LARGEST_EXPONENT = 30 };
    for (int64_t i = 0; i < exponent && i < LARGEST_EXPONENT; i++) value *= base;
    for (int64_t i = 0; i > exponent && i > -LARGEST_EXPONENT; i--) value /= base;
    return value;
}

/* strtod would go by the host's locale. */
double ks_quantity_parse(ks_text text) {
    static const char decimal[] = "num kMGTPE", binary[] = " KMGTPE";
    double digits = 0;
    int64_t places = 0;
    bool is_fraction = false;
    for (; text.size && (ks_is_digit(*text.data) || *text.data == '.'); text.data++, text.size--) {
        places += is_fraction;
        is_fraction |= *text.data == '.';
        if (*text.data != '.') digits = digits * 10 + (*text.data - '0');
    }
    double number = scaled(digits, 10, -places);
    if (text.size == 0) return number;
    const char *units = text.size == 1 ? decimal : binary;
    const char *unit = *text.data ? strchr(units, *text.data) : NULL;
    if (unit && text.size == 1) return scaled(number, 1000, unit - strchr(decimal, ' '));
    if (unit && text.size == 2 && text.data[1] == 'i') return scaled(number, 1024, unit - binary);
    ks_int exponent = ks_int_parse((ks_text){text.data + 1, text.size - 1});
    return (*text.data | ' ') == 'e' && ks_has(exponent) ? scaled(number, 10, ks_or(exponent, 0))
                                                         : 0;
}
