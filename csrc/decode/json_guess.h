/* The objects of a list spell their keys in the same order, so the key that followed the last one
 * before will most likely follow it again. One comparison checks that guess, and takes the place
 * of finding the key's end and looking it up. A wrong guess costs only time. */
#ifndef KS_DECODE_JSON_GUESS_H
#define KS_DECODE_JSON_GUESS_H

#include "decode/simd.h"
#include "model/projection.h"

KS_INLINE bool ks_guess_holds(const ks_key_guess *guess, ks_schema_id schema, const char *p,
                              const char *end) {
    if (end - p < KS_GUESS_SIZE || guess->schema != schema || guess->size == 0) return false;
#ifdef KS_X86
    const __m128i *seen = (const __m128i *)p, *expected = (const __m128i *)guess->bytes;
    __m128i low = _mm_cmpeq_epi8(_mm_loadu_si128(seen), _mm_loadu_si128(expected));
    __m128i high = _mm_cmpeq_epi8(_mm_loadu_si128(seen + 1), _mm_loadu_si128(expected + 1));
    uint32_t same = (uint32_t)_mm_movemask_epi8(high) << 16 | (uint32_t)_mm_movemask_epi8(low);
    return (uint32_t)(~same << (KS_GUESS_SIZE - guess->size)) == 0;
#else
    return memcmp(p, guess->bytes, guess->size) == 0;
#endif
}

/* `spelling` runs from the key's opening quote to its colon. */
static inline void ks_learn_key(ks_key_guess *guess, ks_schema_id schema, ks_text spelling,
                                const ks_field *field) {
    uint32_t hash = schema;
    guess->size = spelling.size <= KS_GUESS_SIZE ? (uint8_t)spelling.size : 0;
    for (size_t i = 0; i < guess->size; i++) {
        guess->bytes[i] = spelling.data[i];
        hash = hash * 31 + (uint8_t)spelling.data[i];
    }
    guess->schema = (uint8_t)schema;
    guess->field = field;
    guess->next = (uint16_t)(KS_SCHEMA_COUNT + hash % (KS_GUESSES - KS_SCHEMA_COUNT));
}

#endif
