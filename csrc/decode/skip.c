#include "decode/skip.h"

#include "base/simd.h"

#ifdef KS_X86
#include <immintrin.h>
#endif

enum {
    BLOCK = 64,
    CASE_BIT = 0x20, /* setting it turns [ and ] into { and } */
};

/* One bit for each byte of a block. */
typedef struct {
    uint64_t quote, backslash, open, close;
} marks;

/* Where gathering a mask's bits is what a block costs most, three masks do for four: a backslash
 * sets both `open` and `close`. */
KS_INLINE marks split_backslashes(marks m) {
    uint64_t backslash = m.open & m.close;
    return (marks){m.quote, backslash, m.open ^ backslash, m.close ^ backslash};
}

typedef marks marker(const char *block);

/* Sets each bit to the XOR of itself and all below it, which turns quotes into strings. */
typedef uint64_t prefix_xor(uint64_t bits);

/* Backslashes are rare outside managedFields and never many, so a loop over them is cheap. */
KS_INLINE uint64_t find_escaped(uint64_t backslashes, uint64_t *carry) {
    uint64_t escaped = *carry, followers = escaped | backslashes << 1;
    if (__builtin_expect(!(backslashes & followers), 1)) {
        *carry = backslashes >> 63;
        return followers;
    }
    backslashes &= ~escaped;
    for (*carry = 0; backslashes; backslashes &= ~escaped) {
        uint64_t first = backslashes & -backslashes;
        *carry = first >> 63;
        escaped |= first << 1;
        backslashes ^= first;
    }
    return escaped;
}

KS_INLINE ks_skip_result stop_at(ks_skip *s, uint64_t brackets, ks_skip_result result) {
    s->scanned += (size_t)__builtin_ctzll(brackets) + 1;
    return result;
}

/* Bracket by bracket, for a block in which the value may pass the limit. */
KS_INLINE ks_skip_result cross_deep_block(ks_skip *s, uint64_t open, uint64_t close) {
    for (uint64_t left = open | close; left; left &= left - 1) {
        s->depth += open & left & -left ? 1 : -1;
        if (s->depth == 0) return stop_at(s, left, KS_SKIP_CLOSED);
        if (s->depth > s->max_depth) return stop_at(s, left, KS_SKIP_TOO_DEEP);
    }
    s->scanned += BLOCK;
    return KS_SKIP_SHORT;
}

KS_INLINE ks_skip_result cross_block(ks_skip *s, marks m, prefix_xor *strings_of) {
    uint64_t quotes = m.quote & ~find_escaped(m.backslash, &s->escaped);
    uint64_t strings = strings_of(quotes) ^ s->in_string;
    s->in_string = -(strings >> 63);
    uint64_t open = m.open & ~strings, close = m.close & ~strings;
    if (__builtin_expect(s->depth > s->max_depth - BLOCK, 0))
        return cross_deep_block(s, open, close);

    /* A bracket that closes the one before it cannot end the value. Adding one just after each
     * opening bracket carries as far as the next bracket, and so finds those. */
    uint64_t candidates = close & ~(~(open | close) + (open << 1));
    if (__builtin_popcountll(candidates) >= s->depth) {
        for (; candidates; candidates &= candidates - 1) {
            uint64_t so_far = candidates ^ (candidates - 1);
            if (__builtin_popcountll(close & so_far) - __builtin_popcountll(open & so_far) ==
                s->depth) {
                return stop_at(s, candidates, KS_SKIP_CLOSED);
            }
        }
    }
    s->depth += (int64_t)__builtin_popcountll(open) - __builtin_popcountll(close);
    s->scanned += BLOCK;
    return KS_SKIP_SHORT;
}

KS_INLINE ks_skip_result skip_with(ks_skip *skip, const char *data, size_t size, marker *mark,
                                   prefix_xor *strings_of) {
    ks_skip s = *skip;
    ks_skip_result result = KS_SKIP_SHORT;
    const size_t whole_blocks_end = size - (size - s.scanned) % BLOCK;
    while (result == KS_SKIP_SHORT && s.scanned != whole_blocks_end) {
        ks_prefetch_ahead(data + s.scanned);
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

KS_INLINE uint64_t gather(uint64_t top_bits) { return top_bits * 0x0002040810204081 >> 56; }

KS_INLINE marks mark_by_words(const char *block) {
    marks m = {0};
    for (int at = 0; at < BLOCK; at += 8) {
        uint64_t word = ks_load_word(block + at), folded = word | KS_EVERY_BYTE(CASE_BIT);
        m.quote |= gather(ks_match_bytes(word, '"')) << at;
        uint64_t backslash = ks_match_bytes(word, '\\');
        m.open |= gather(ks_match_bytes(folded, '{') | backslash) << at;
        m.close |= gather(ks_match_bytes(folded, '}') | backslash) << at;
    }
    return split_backslashes(m);
}

static ks_skip_result skip_portable(ks_skip *skip, const char *data, size_t size) {
    return skip_with(skip, data, size, mark_by_words, prefix_xor_by_shifts);
}

#ifdef KS_X86

KS_INLINE __m128i match_sse2(__m128i bytes, char byte) {
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte));
}

KS_INLINE uint64_t gather_sse2(__m128i matches) { return (uint32_t)_mm_movemask_epi8(matches); }

KS_INLINE marks mark_by_sse2(const char *block) {
    marks m = {0};
#pragma GCC unroll 4
    for (int at = 0; at < BLOCK; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + at));
        __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(CASE_BIT));
        __m128i backslash = match_sse2(bytes, '\\');
        m.quote |= gather_sse2(match_sse2(bytes, '"')) << at;
        m.open |= gather_sse2(match_sse2(folded, '{') | backslash) << at;
        m.close |= gather_sse2(match_sse2(folded, '}') | backslash) << at;
    }
    return split_backslashes(m);
}

static ks_skip_result skip_sse2(ks_skip *skip, const char *data, size_t size) {
    return skip_with(skip, data, size, mark_by_sse2, prefix_xor_by_shifts);
}

#define AVX2 __attribute__((target("avx2,bmi,popcnt,pclmul")))

AVX2 KS_INLINE __m256i match_avx2(__m256i bytes, char byte) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
}

AVX2 KS_INLINE uint64_t gather_avx2(__m256i matches) {
    return (uint32_t)_mm256_movemask_epi8(matches);
}

AVX2 KS_INLINE marks mark_by_avx2(const char *block) {
    marks m = {0};
#pragma GCC unroll 2
    for (int at = 0; at < BLOCK; at += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(block + at));
        __m256i folded = bytes | _mm256_set1_epi8(CASE_BIT), backslash = match_avx2(bytes, '\\');
        m.quote |= gather_avx2(match_avx2(bytes, '"')) << at;
        m.open |= gather_avx2(match_avx2(folded, '{') | backslash) << at;
        m.close |= gather_avx2(match_avx2(folded, '}') | backslash) << at;
    }
    return split_backslashes(m);
}

AVX2 KS_INLINE uint64_t prefix_xor_by_multiply(uint64_t bits) {
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

AVX2 static ks_skip_result skip_avx2(ks_skip *skip, const char *data, size_t size) {
    return skip_with(skip, data, size, mark_by_avx2, prefix_xor_by_multiply);
}

#define AVX512 __attribute__((target("avx512bw,bmi,popcnt,pclmul")))

AVX512 KS_INLINE uint64_t match_avx512(__m512i bytes, char byte) {
    return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(byte));
}

AVX512 KS_INLINE marks mark_by_avx512(const char *block) {
    __m512i bytes = _mm512_loadu_si512(block), folded = bytes | _mm512_set1_epi8(CASE_BIT);
    return (marks){match_avx512(bytes, '"'), match_avx512(bytes, '\\'), match_avx512(folded, '{'),
                   match_avx512(folded, '}')};
}

AVX512 static ks_skip_result skip_avx512(ks_skip *skip, const char *data, size_t size) {
    return skip_with(skip, data, size, mark_by_avx512, prefix_xor_by_multiply);
}

const ks_skip_path *ks_skip_paths(void) {
    static const ks_skip_path paths[] = {{"avx512", skip_avx512},
                                         {"avx2", skip_avx2},
                                         {"sse2", skip_sse2},
                                         {"portable", skip_portable},
                                         {0}};
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("pclmul");
    /* Processors from before VBMI2 lower their clock for 512-bit instructions. */
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2");
    return !has_avx2 ? paths + 2 : !has_avx512 ? paths + 1 : paths;
}

#elif defined(KS_NEON)

/* NEON has no movemask. Each match keeps the bit of its place among eight bytes, and three rounds
 * of adding neighbours make one byte of those eight. */
KS_INLINE uint64_t gather_neon(const uint8x16_t matches[4]) {
    const uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t first_half = vpaddq_u8(matches[0] & places, matches[1] & places);
    uint8x16_t second_half = vpaddq_u8(matches[2] & places, matches[3] & places);
    uint8x16_t fours = vpaddq_u8(first_half, second_half);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
}

KS_INLINE uint8x16_t match_neon(uint8x16_t bytes, uint8_t byte) {
    return vceqq_u8(bytes, vdupq_n_u8(byte));
}

KS_INLINE marks mark_by_neon(const char *block) {
    uint8x16_t quote[4], open[4], close[4];
#pragma GCC unroll 4
    for (size_t part = 0; part < 4; part++) {
        uint8x16_t bytes = vld1q_u8((const uint8_t *)block + 16 * part);
        uint8x16_t folded = bytes | vdupq_n_u8(CASE_BIT), backslash = match_neon(bytes, '\\');
        quote[part] = match_neon(bytes, '"');
        open[part] = match_neon(folded, '{') | backslash;
        close[part] = match_neon(folded, '}') | backslash;
    }
    return split_backslashes((marks){gather_neon(quote), 0, gather_neon(open), gather_neon(close)});
}

static ks_skip_result skip_neon(ks_skip *skip, const char *data, size_t size) {
    return skip_with(skip, data, size, mark_by_neon, prefix_xor_by_shifts);
}

const ks_skip_path *ks_skip_paths(void) {
    static const ks_skip_path paths[] = {{"neon", skip_neon}, {"portable", skip_portable}, {0}};
    return paths;
}

#else

const ks_skip_path *ks_skip_paths(void) {
    static const ks_skip_path paths[] = {{"portable", skip_portable}, {0}};
    return paths;
}

#endif
