#include "decode/yaml_scalar.h"

#include "decode/json_token.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char DIGITS[] = "0123456789";

static bool is_one_of(ks_text text, const char *const *words) {
    while (*words && !ks_is(text, *words)) words++;
    return *words != NULL;
}

static const char *keyword_meant_by(ks_text scalar) {
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    static const char *const truths[] = {"true", "True", "TRUE", "yes", "Yes", "YES",
                                         "on",   "On",   "ON",   "y",   "Y",   NULL};
    static const char *const untruths[] = {"false", "False", "FALSE", "no", "No", "NO",
                                           "off",   "Off",   "OFF",   "n",  "N",  NULL};
    if (is_one_of(scalar, nulls)) return "null";
    if (is_one_of(scalar, truths)) return "true";
    return is_one_of(scalar, untruths) ? "false" : NULL;
}

/* The functions below rewrite a string in place. */

static void remove_underscores(char *number) {
    char *to = number;
    for (const char *p = number; *p; p++) {
        if (*p != '_') *to++ = *p;
    }
    *to = '\0';
}

/* Turns an integer of 64 bits with the prefix 0x, 0o, 0b or 0 into decimal. */
static void to_decimal(char *number) {
    bool has_sign = *number == '+' || *number == '-', is_negative = *number == '-';
    const char *digits = number + has_sign;
    if (digits[0] != '0' || digits[1] == '\0') return;
    int letter = digits[1] | ' ', base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
    if (base != 8 || letter == 'o') digits += 2;
    const char *allowed = base == 16 ? "0123456789abcdefABCDEF" : base == 8 ? "01234567" : "01";
    if (*digits == '\0' || digits[strspn(digits, allowed)] != '\0') return;
    errno = 0;
    unsigned long long value = strtoull(digits, NULL, base);
    if (errno || (has_sign && value > (unsigned long long)LLONG_MAX + is_negative)) return;
    (void)snprintf(number, KS_YAML_SCALAR_GROWTH, "%s%llu", is_negative && value ? "-" : "", value);
}

static void replace(char *start, size_t size, const char *with) {
    memmove(start + strlen(with), start + size, strlen(start + size) + 1);
    while (*with) *start++ = *with++;
}

/* Drops a plus, leading zeros and a bare point, and gives a fraction its zero. */
static void to_json_syntax(char *number) {
    char *whole = number + (*number == '+' || *number == '-');
    size_t size = strspn(whole, DIGITS), zeros = strspn(whole, "0");
    bool has_point = whole[size] == '.', has_fraction = has_point && ks_is_digit(whole[size + 1]);
    if (size == 0 && !has_fraction) return;
    if (has_point && !has_fraction) replace(whole + size, 1, "");
    replace(whole, zeros, zeros == size ? "0" : "");
    if (*number == '+') replace(number, 1, "");
}

size_t ks_yaml_scalar_to_json(ks_text scalar, bool as_kubectl, char *json) {
    const char *keyword = keyword_meant_by(scalar);
    if (keyword) return (size_t)(stpcpy(json, keyword) - json);
    char first = scalar.data[0];
    bool may_be_number = ks_is_digit(first) || first == '-' || first == '+' || first == '.';
    if (!may_be_number || memchr(scalar.data, '\0', scalar.size)) return 0;
    memcpy(json, scalar.data, scalar.size);
    json[scalar.size] = '\0';
    if (as_kubectl) {
        if (strncmp(json, "._", 2) != 0) remove_underscores(json);
        to_decimal(json);
        to_json_syntax(json);
    }
    ks_text number = ks_text_of(json);
    bool is_number = ks_json_number_size(number) == number.size && isfinite(strtod(json, NULL));
    return is_number ? number.size : 0;
}
