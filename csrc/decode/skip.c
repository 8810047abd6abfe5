#include "decode/skip.h"

#include "decode/simd.h"

enum {
    BLOCK = 64,
    CASE_BIT = 0x20, /* setting it turns [ and ] into { and } */
};

/* One bit for each byte of a block. */
typedef struct {
    uint64_t quote, backslash, open, close;
} marks;

typedef marks marker(const char *block);

/* Sets each bit to the XOR of itself and all below it, which turns quotes into strings. */
typedef uint64_t prefix_xor(uint64_t bits);

/* Backslashes are rare outside managedFields and never many, so a loop over them is cheap. */
KS_INLINE uint64_t find_escaped(uint64_t backslashes, uint64_t *carry) {
    uint64_t escaped = *carry;
    backslashes &= ~escaped;
    if (!(backslashes & backslashes << 1)) {
        *carry = backslashes >> 63;
        return escaped | backslashes << 1;
    }
    for (*carry = 0; backslashes; backslashes &= ~escaped) {
        uint64_t first = backslashes & -backslashes;
        *carry = first >> 63;
        escaped |= first << 1;
        backslashes ^= first;
    }
    return escaped;
}

/* The exact walk, for a block in which the value may end or pass the limit. */
KS_INLINE ks_skip_result walk_brackets(ks_skip *s, uint64_t open, uint64_t close) {
    for (uint64_t left = open | close; left; left &= left - 1) {
        int at = __builtin_ctzll(left);
        s->depth += (int64_t)(open >> at & 1) * 2 - 1;
        if (s->depth == 0 || s->depth > s->max_depth) {
            s->scanned += (size_t)at + 1;
            return s->depth == 0 ? KS_SKIP_CLOSED : KS_SKIP_TOO_DEEP;
        }
    }
    s->scanned += BLOCK;
    return KS_SKIP_SHORT;
}

KS_INLINE ks_skip_result cross_block(ks_skip *s, marks m, prefix_xor *strings_of) {
    uint64_t quotes = m.quote & ~find_escaped(m.backslash, &s->escaped);
    uint64_t strings = strings_of(quotes) ^ s->in_string;
    s->in_string = -(strings >> 63);
    uint64_t open = m.open & ~strings, close = m.close & ~strings;

    /* The {} of managedFields cannot end anything, and would send most blocks to the walk. */
    uint64_t empty = open & close >> 1;
    open ^= empty;
    close ^= empty << 1;
    if (s->depth + BLOCK > s->max_depth) return walk_brackets(s, open | empty, close | empty << 1);
    if (__builtin_popcountll(close) >= s->depth) return walk_brackets(s, open, close);
    s->depth += __builtin_popcountll(open) - __builtin_popcountll(close);
    s->scanned += BLOCK;
    return KS_SKIP_SHORT;
}

KS_INLINE ks_skip_result skip_with(ks_skip *skip, const char *data, size_t size, marker *mark,
                                   prefix_xor *strings_of) {
    ks_skip s = *skip;
    ks_skip_result result = KS_SKIP_SHORT;
    while (result == KS_SKIP_SHORT && size - s.scanned >= BLOCK) {
        result = cross_block(&s, mark(data + s.scanned), strings_of);
    }
    *skip = s;
    if (result != KS_SKIP_SHORT) return result;

    /* A partial block counts only if it decides: otherwise it is read again when it is whole. */
    char tail[BLOCK] = {0};
    memcpy(tail, data + s.scanned, size - s.scanned);
    result = cross_block(&s, mark(tail), strings_of);
    if (result != KS_SKIP_SHORT) *skip = s;
    return result;
}

KS_INLINE uint64_t prefix_xor_by_shifts(uint64_t bits) {
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

KS_INLINE uint64_t match_word(uint64_t word, uint8_t byte) {
    const uint64_t gather_top_bits = 0x0002040810204081;
    return ks_match_bytes(word, byte) * gather_top_bits >> 56;
}

KS_INLINE marks mark_by_words(const char *block) {
    marks m = {0};
    for (int at = 0; at < BLOCK; at += 8) {
        uint64_t word = ks_load_word(block + at), folded = word | KS_EVERY_BYTE(CASE_BIT);
        m.quote |= match_word(word, '"') << at;
        m.backslash |= match_word(word, '\\') << at;
        m.open |= match_word(folded, '{') << at;
        m.close |= match_word(folded, '}') << at;
    }
    return m;
}

static ks_skip_result skip_portable(ks_skip *skip, const char *data, size_t size) {
    return skip_with(skip, data, size, mark_by_words, prefix_xor_by_shifts);
}

#ifdef KS_X86

KS_INLINE uint64_t match_sse2(__m128i bytes, char byte) {
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
}

KS_INLINE marks mark_by_sse2(const char *block) {
    marks m = {0};
#pragma GCC unroll 4
    for (int at = 0; at < BLOCK; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + at));
        __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(CASE_BIT));
        m.quote |= match_sse2(bytes, '"') << at;
        m.backslash |= match_sse2(bytes, '\\') << at;
        m.open |= match_sse2(folded, '{') << at;
        m.close |= match_sse2(folded, '}') << at;
    }
    return m;
}

static ks_skip_result skip_sse2(ks_skip *skip, const char *data, size_t size) {
    return skip_with(skip, data, size, mark_by_sse2, prefix_xor_by_shifts);
}

#define AVX2 __attribute__((target("avx2,bmi,popcnt,pclmul")))

AVX2 KS_INLINE uint64_t match_avx2(__m256i low, __m256i high, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    uint64_t upper = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, wanted));
    return upper << 32 | (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, wanted));
}

AVX2 KS_INLINE marks mark_by_avx2(const char *block) {
    __m256i low = _mm256_loadu_si256((const __m256i *)block);
    __m256i high = _mm256_loadu_si256((const __m256i *)(block + 32));
    __m256i low_folded = _mm256_or_si256(low, _mm256_set1_epi8(CASE_BIT));
    __m256i high_folded = _mm256_or_si256(high, _mm256_set1_epi8(CASE_BIT));
    return (marks){match_avx2(low, high, '"'), match_avx2(low, high, '\\'),
                   match_avx2(low_folded, high_folded, '{'),
                   match_avx2(low_folded, high_folded, '}')};
}

AVX2 KS_INLINE uint64_t prefix_xor_by_multiply(uint64_t bits) {
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

AVX2 static ks_skip_result skip_avx2(ks_skip *skip, const char *data, size_t size) {
    return skip_with(skip, data, size, mark_by_avx2, prefix_xor_by_multiply);
}

const ks_skip_path *ks_skip_paths(void) {
    static const ks_skip_path paths[] = {
        {"avx2", skip_avx2}, {"sse2", skip_sse2}, {"portable", skip_portable}, {0}};
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("pclmul");
    return has_avx2 ? paths : paths + 1;
}

#else

const ks_skip_path *ks_skip_paths(void) {
    static const ks_skip_path paths[] = {{"portable", skip_portable}, {0}};
    return paths;
}

#endif
