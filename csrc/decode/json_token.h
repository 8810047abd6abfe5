/* JSON's tokens. See input.h for how these report the end of the bytes and malformed ones. */
#ifndef KS_DECODE_JSON_TOKEN_H
#define KS_DECODE_JSON_TOKEN_H

#include "base/limits.h"
#include "base/simd.h"
#include "decode/input.h"

KS_INLINE bool ks_json_is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/* The start of the next token. */
KS_INLINE const char *ks_json_token(const char *p, const char *end) {
    if (__builtin_expect((p < end) && *p > ' ', 1)) return p;
    while (p < end && ks_json_is_space(*p)) {
        /* Indentation, a word at a time. */
        for (p++; ks_has_room(p, end, 8) && ks_load_word(p) == KS_EVERY_BYTE(' ');) p += 8;
    }
    return p < end ? p : NULL;
}

/* The next quote or backslash, or `end`. */
KS_INLINE const char *ks_json_string_stop(const char *p, const char *end) {
#ifdef KS_X86
    for (; ks_has_room(p, end, 16); p += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)p);
        int stops = _mm_movemask_epi8(_mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                                   _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
        if (stops) return p + (unsigned)__builtin_ctz((unsigned)stops);
    }
#else
    for (; end - p >= 8; p += 8) {
        uint64_t word = ks_load_word(p);
        uint64_t stops = ks_match_bytes(word, '"') | ks_match_bytes(word, '\\');
        if (stops) return p + __builtin_ctzll(stops) / 8;
    }
#endif
    while (p < end && *p != '"' && *p != '\\') p++;
    return p;
}

/* From inside a string to its closing quote; if that is missing, as far as is safe to resume. */
KS_INLINE const char *ks_json_string_rest(const char *p, const char *end) {
    while ((p = ks_json_string_stop(p, end)) < end - 1 && *p == '\\') p += 2;
    return p;
}

const char *ks_json_escaped_string(ks_input *in, const char *quote, ks_text *string);

/* The string that opens at `quote`. It is copied only if it has escapes. */
KS_INLINE const char *ks_json_string(ks_input *in, const char *quote, ks_text *string) {
    const char *stop = ks_json_string_stop(quote + 1, in->end);
    if (stop == in->end || *stop != '"') return ks_json_escaped_string(in, quote, string);
    *string = ks_text_between(quote + 1, stop);
    return stop + 1;
}

/* From a key to just past its colon. */
KS_INLINE const char *ks_json_key(ks_input *in, const char *p, ks_text *key) {
    if (*p != '"') return ks_malformed(in, p, "expected a key in quotes");
    if (!(p = ks_json_string(in, p, key)) || !(p = ks_json_token(p, in->end))) return NULL;
    if (*p != ':') return ks_malformed(in, p, "expected a colon");
    return p + 1;
}

/* From the end of a value to the next member or item, or else to the `close` that ends them. */
KS_INLINE const char *ks_json_separator(ks_input *in, const char *p, char close) {
    if (!p || !(p = ks_json_token(p, in->end))) return NULL;
    if (*p == close) return p;
    if (*p != ',') return ks_malformed(in, p, "expected a comma or a closing bracket");
    p = ks_json_token(p + 1, in->end);
    return p && *p == close ? ks_malformed(in, p, "a comma has nothing after it") : p;
}

/* How many leading bytes form a number; 0 when they do not. */
size_t ks_json_number_size(ks_text text);

static inline bool ks_json_is_number(ks_text text) {
    return text.size && ks_json_number_size(text) == text.size;
}

/* The end of the run of characters that a number, true, false or null could be made of. */
const char *ks_json_word_end(const char *p, const char *end);

const char *ks_json_number(ks_input *in, const char *p);

/* The usual number: a few digits, then a comma or a closing brace. NULL for any other. */
KS_INLINE const char *ks_json_plain_integer(const char *p, const char *end, int64_t *value) {
    enum { MOST_DIGITS = 15 };
    if (end - p <= MOST_DIGITS || !ks_is_digit(*p)) return NULL;
    const char *limit = p + (*p == '0' ? 1 : MOST_DIGITS);
    for (*value = 0; p < limit && ks_is_digit(*p); p++) *value = *value * 10 + (*p - '0');
    return *p == ',' || *p == '}' ? p : NULL;
}

/* Crosses a number, true, false or null. */
KS_INLINE const char *ks_json_word(ks_input *in, const char *p) {
    ks_text rest = ks_text_between(p, in->end);
    if (ks_starts_with(rest, ks_text_of("null")) || ks_starts_with(rest, ks_text_of("true"))) {
        return p + 4;
    }
    if (ks_starts_with(rest, ks_text_of("false"))) return p + 5;
    int64_t value;
    const char *end = ks_json_plain_integer(p, in->end, &value);
    return end ? end : ks_json_number(in, p);
}

/* Whether the text is {}, which is how cjson writes an empty array. */
bool ks_json_is_empty_object(ks_text text);

/* A skip that is ready for a bracket which lies `depth` levels down. */
static inline ks_skip ks_json_start_skip(int depth) {
    return (ks_skip){.depth = 1, .max_depth = KS_MAX_SKIPPED_DEPTH - depth};
}

/* Crosses the object or array that opens at `bracket`. */
KS_INLINE const char *ks_json_nested(ks_input *in, const char *bracket, ks_skip *skip) {
    ks_skip_result result = in->skipper(skip, bracket + 1, (size_t)(in->end - bracket - 1));
    const char *last = bracket + skip->scanned;
    if (result == KS_SKIP_SHORT) return NULL;
    if (result == KS_SKIP_TOO_DEEP) return ks_malformed(in, last, KS_SKIPPED_TOO_DEEP);
    if (*last != (*bracket == '{' ? '}' : ']')) {
        return ks_malformed(in, last, "brackets do not match");
    }
    return last + 1;
}

KS_INLINE const char *ks_json_skip_string(const char *quote, const char *end) {
    const char *p = ks_json_string_rest(quote + 1, end);
    return p < end && *p == '"' ? p + 1 : NULL;
}

/* Crosses any value that lies `depth` levels down. */
KS_INLINE const char *ks_json_skip(ks_input *in, const char *p, int depth) {
    if (*p == '"') return ks_json_skip_string(p, in->end);
    if (*p != '{' && *p != '[') return ks_json_word(in, p);
    ks_skip skip = ks_json_start_skip(depth);
    return ks_json_nested(in, p, &skip);
}

#endif
