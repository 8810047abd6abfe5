/* Says whether vector instructions are built in, and has their word-at-a-time stand-ins. */
#ifndef KS_BASE_SIMD_H
#define KS_BASE_SIMD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && !defined(KS_PORTABLE)
#define KS_X86 1
#include <emmintrin.h> /* only SSE2: the header of all extensions is slow to compile */
#elif defined(__AARCH64EL__) && defined(__ARM_NEON) && !defined(KS_PORTABLE)
#define KS_NEON 1
#include <arm_neon.h>
#endif

#define KS_INLINE static inline __attribute__((always_inline))
#define KS_EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* A large input comes from main memory, and the processor's own prefetching stops at each page. */
KS_INLINE void ks_prefetch_ahead(const char *p) { __builtin_prefetch(p + 4096); }

/* As `end - p >= size`, in a form that leaves a loop only one comparison. */
KS_INLINE bool ks_has_room(const char *p, const char *end, size_t size) {
    return (uintptr_t)p <= (uintptr_t)end - size;
}

/* Eight bytes, with the first as the least significant. */
KS_INLINE uint64_t ks_load_word(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* The top bit of each byte of `word` that equals `byte`. */
KS_INLINE uint64_t ks_match_bytes(uint64_t word, uint8_t byte) {
    uint64_t difference = word ^ KS_EVERY_BYTE(byte);
    uint64_t low_bits_differ = (difference & KS_EVERY_BYTE(0x7F)) + KS_EVERY_BYTE(0x7F);
    return ~(low_bits_differ | difference) & KS_EVERY_BYTE(0x80);
}

#endif
