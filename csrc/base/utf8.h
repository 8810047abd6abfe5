/* UTF-8, and the way to it from UTF-16 code units, as JSON escapes and Windows files hold them. */
#ifndef KS_BASE_UTF8_H
#define KS_BASE_UTF8_H

#include <stdbool.h>
#include <stdint.h>

static inline bool ks_is_ascii(char byte) { return (byte & 0x80) == 0; }

static inline bool ks_is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

static inline bool ks_is_surrogate_pair(uint32_t high, uint32_t low) {
    return high >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10;
}

static inline uint32_t ks_join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

/* Writes one to four bytes and returns their end. A lone surrogate becomes U+FFFD. */
static inline char *ks_put_utf8(char *to, uint32_t code) {
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (code >= 0xD800 && code <= 0xDFFF) code = 0xFFFD;
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(lead[more] | code >> (6 * more));
    while (more-- > 0) *to++ = (char)(0x80 | (code >> (6 * more) & 0x3F));
    return to;
}

#endif
