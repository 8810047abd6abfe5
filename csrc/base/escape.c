#include "base/escape.h"

#include "base/simd.h"
#include "base/utf8.h"

enum { REPLACEMENT = 0xFFFD };

static uint32_t take_code_point(const unsigned char **at, const unsigned char *end) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *p = (*at)++;
    if (*p < 0x80) return *p;
    int more = (*p >= 0xC0) + (*p >= 0xE0) + (*p >= 0xF0);
    if (more == 0 || *p >= 0xF8 || end - p <= more) return REPLACEMENT;
    uint32_t code = *p & (0x3Fu >> more);
    for (int i = 1; i <= more; i++) {
        if ((p[i] & 0xC0) != 0x80) return REPLACEMENT;
        code = code << 6 | (p[i] & 0x3F);
    }
    if (code < smallest[more] || code > 0x10FFFF) return REPLACEMENT;
    *at += more;
    return code;
}

/* C0 and C1 controls, line separators, and the marks that reorder the text around them. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static char *write_control(char *to, uint32_t code) {
    *to++ = '\\';
    if (code == '\n' || code == '\r' || code == '\t') {
        *to++ = (char)(code == '\n' ? 'n' : code == '\r' ? 'r' : 't');
        return to;
    }
    *to++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) *to++ = "0123456789abcdef"[code >> shift & 0xF];
    return to;
}

/* CI runners take "##[" anywhere in a line for a command, and may overlook what has no width. */
static bool follows_two_hashes(const unsigned char *start, const unsigned char *p) {
    int hashes = 0;
    while (hashes < 2 && p > start && (p[-1] == '#' || p[-1] >= 0x80)) hashes += *--p == '#';
    return hashes == 2;
}

/* How many of the eight bytes at `p` come before one that may need more than copying. */
static size_t plain_among_eight(const unsigned char *p, bool in_quotes) {
    uint64_t word = ks_load_word((const char *)p);
    uint64_t stops =
        word | (word + KS_EVERY_BYTE(0x7F - '~')) | ~(word + KS_EVERY_BYTE(0x80 - ' '));
    stops = (stops & KS_EVERY_BYTE(0x80)) | ks_match_bytes(word, '[');
    if (in_quotes) stops |= ks_match_bytes(word, '"') | ks_match_bytes(word, '\\');
    return stops ? (size_t)__builtin_ctzll(stops) / 8 : 8;
}

static char *write_escaped(char *to, ks_text text, bool in_quotes) {
    if (text.size == 0) return to;
    const unsigned char *start = (const unsigned char *)text.data, *end = start + text.size;
    const unsigned char *p = start;
    while (p < end) {
        if (end - p >= 8) {
            size_t plain = plain_among_eight(p, in_quotes);
            to = (char *)memcpy(to, p, 8) + plain;
            p += plain;
            if (plain == 8) continue;
        }
        if (*p >= ' ' && *p <= '~' && *p != '"' && *p != '[' && *p != '\\') {
            *to++ = (char)*p++;
            continue;
        }
        uint32_t code = take_code_point(&p, end);
        if (in_quotes && (code == '"' || code == '\\')) *to++ = '\\';
        bool is_spelt_out = is_control(code) || (code == '[' && follows_two_hashes(start, p - 1));
        to = is_spelt_out ? write_control(to, code) : ks_put_utf8(to, code);
    }
    return to;
}

char *ks_write_json_string(char *to, ks_text text) {
    *to++ = '"';
    to = write_escaped(to, text, true);
    *to++ = '"';
    return to;
}

char *ks_write_printable(char *to, ks_text text) { return write_escaped(to, text, false); }
