#include "base/base64.h"

#include <stdint.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

ks_text ks_to_base64(ks_arena *arena, ks_text bytes) {
    char *start = ks_allocate(arena, (bytes.size + 2) / 3 * 4), *to = start;
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = bytes.size - at < 3 ? bytes.size - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(uint8_t)bytes.data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            *to++ = (char)(i <= count ? alphabet[bits >> (18 - 6 * i) & 0x3F] : '=');
    }
    return ks_text_between(start, to);
}

ks_text ks_from_base64(ks_arena *arena, ks_text text) {
    char *start = ks_allocate(arena, text.size), *to = start;
    size_t letters = 0, padding = 0;
    uint32_t bits = 0;
    for (const char *p = text.data; p < text.data + text.size; p++) {
        if (*p == '\r' || *p == '\n') continue;
        if (*p == '=' && ++padding <= 2) continue;
        const char *letter = memchr(alphabet, *p, sizeof alphabet - 1);
        if (!letter || padding) return (ks_text){0};
        bits = (bits & 0x3F) << 6 | (uint32_t)(letter - alphabet);
        /* Each letter of a group of four, but the first, completes a byte. */
        size_t place = letters++ % 4;
        if (place) *to++ = (char)(bits >> (6 - 2 * place));
    }
    if ((letters + padding) % 4) return (ks_text){0};
    return ks_text_between(start, to);
}
