#include "decode/json_token.h"

#include "base/utf8.h"

enum { NOT_AN_ESCAPE = 0x110000, UNIT_ESCAPE_SIZE = 6 };

/* The code unit of a \uXXXX at `p`. */
static uint32_t unit_escape(const char *p, const char *end) {
    if (end - p < UNIT_ESCAPE_SIZE || p[0] != '\\' || p[1] != 'u') return NOT_AN_ESCAPE;
    uint32_t unit = 0;
    for (int i = 2; i < UNIT_ESCAPE_SIZE; i++) {
        int letter = p[i] | ' ';
        if (!ks_is_digit(p[i]) && (letter < 'a' || letter > 'f')) return NOT_AN_ESCAPE;
        unit = unit * 16 + (uint32_t)(ks_is_digit(p[i]) ? p[i] - '0' : letter - 'a' + 10);
    }
    return unit;
}

/* Reads the escape at `*p` and moves past it. */
static uint32_t read_escape(const char **p, const char *end) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, (*p)[1], sizeof letters - 1);
    if (letter) {
        *p += 2;
        return (uint32_t)meanings[letter - letters];
    }
    uint32_t unit = unit_escape(*p, end);
    if (unit == NOT_AN_ESCAPE) return unit;
    *p += UNIT_ESCAPE_SIZE;
    uint32_t next = unit_escape(*p, end);
    if (!ks_is_surrogate_pair(unit, next)) return unit;
    *p += UNIT_ESCAPE_SIZE;
    return ks_join_surrogates(unit, next);
}

const char *ks_json_escaped_string(ks_input *in, const char *quote, ks_text *string) {
    const char *p = quote + 1, *close = ks_json_string_rest(p, in->end);
    if (close == in->end || *close != '"') return NULL;
    char *start = ks_allocate(in->builder.arena, (size_t)(close - p)), *to = start;
    while (p < close) {
        if (*p != '\\') {
            *to++ = *p++;
            continue;
        }
        uint32_t code = read_escape(&p, close);
        if (code == NOT_AN_ESCAPE) return ks_malformed(in, p, "a string has an invalid escape");
        to = ks_put_utf8(to, code);
    }
    *string = ks_text_between(start, to);
    return close + 1;
}

/* Crosses one or more digits; returns NULL if there is none. */
static const char *digits(const char *p, const char *end) {
    if (p == end || !ks_is_digit(*p)) return NULL;
    while (p < end && ks_is_digit(*p)) p++;
    return p;
}

size_t ks_json_number_size(ks_text text) {
    if (text.size == 0) return 0;
    const char *p = text.data + (text.data[0] == '-'), *end = text.data + text.size;
    p = p < end && *p == '0' ? p + 1 : digits(p, end);
    if (p && p < end && *p == '.') p = digits(p + 1, end);
    if (p && p < end && (*p == 'e' || *p == 'E')) {
        p++;
        p = digits(p + (p < end && (*p == '+' || *p == '-')), end);
    }
    return p ? (size_t)(p - text.data) : 0;
}

const char *ks_json_word_end(const char *p, const char *end) {
    while (p < end && (ks_is_digit(*p) || (*p >= 'a' && *p <= 'z') || *p == '.' || *p == '-' ||
                       *p == '+' || *p == 'E')) {
        p++;
    }
    return p;
}

const char *ks_json_number(ks_input *in, const char *p) {
    const char *end = ks_json_word_end(p, in->end);
    if (end == in->end) return NULL;
    if (ks_json_is_number(ks_text_between(p, end))) return end;
    return ks_malformed(in, p, "expected a value");
}

bool ks_json_is_empty_object(ks_text text) {
    const char *end = text.data + text.size, *p = ks_json_token(text.data, end);
    p = p && *p == '{' ? ks_json_token(p + 1, end) : NULL;
    return p && *p == '}' && !ks_json_token(p + 1, end);
}
