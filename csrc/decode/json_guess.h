/* Predicts an object's next key. The objects of a list spell their keys alike and in the same
 * order, so one comparison with what came next last time replaces reading a comma, white space, a
 * key and a colon, and looking the key up. A wrong guess costs only time. */
#ifndef KS_DECODE_JSON_GUESS_H
#define KS_DECODE_JSON_GUESS_H

#include "base/simd.h"
#include "model/fields.h"

enum { KS_GUESS_HEAD = 32, KS_GUESS_SIZE = 64, KS_GUESS_COUNT = 512, KS_SUCCESSORS = 4 };

/* What follows a prefix. That of a string includes its opening quote. */
typedef enum {
    KS_BEFORE_TEXT,
    KS_BEFORE_TIME,
    KS_BEFORE_UNREAD_STRING,
    KS_BEFORE_UNREAD_VALUE,
    KS_BEFORE_VALUE,
    KS_END_OF_OBJECT,
} ks_prefix_type;

typedef struct {
    const ks_field *field; /* NULL for one that is not read */
    uint32_t field_bit;    /* among those of its schema */
    ks_prefix_type type;
} ks_prefix_meaning;

/* The bytes before a member's value, such as `,"name":`, from the previous value or the opening
 * brace. The bytes that close an object count as one too. */
typedef struct {
    ks_prefix_meaning meaning;
    uint32_t head_mask; /* a bit for each of the first bytes */
    uint8_t size;
    uint8_t key_at, key_size;     /* the size is 0 unless the key is there as it reads */
    uint8_t place;                /* where it is valid, by ks_place_of; 0 for nowhere */
    uint16_t next[KS_SUCCESSORS]; /* where in `known` its successors are, in bytes; newest first */
    char bytes[KS_GUESS_SIZE];
} ks_prefix;

/* They serve one projection. */
typedef struct {
    ks_prefix known[KS_GUESS_COUNT], starts[KS_SCHEMA_COUNT];
} ks_guesses;

void ks_guesses_init(ks_guesses *guesses);

_Static_assert(KS_GUESS_COUNT * sizeof(ks_prefix) <= UINT16_MAX, "`next` must reach them all");
_Static_assert(KS_SCHEMA_COUNT * 2 <= UINT8_MAX, "a prefix keeps its place in a byte");

/* An object's first member has no comma before it, so it has a place of its own. */
static inline uint8_t ks_place_of(ks_schema_id schema, bool is_first) {
    return (uint8_t)(1 + schema * 2 + is_first);
}

KS_INLINE bool ks_prefix_matches(const ks_prefix *prefix, uint8_t place, const char *p) {
    if (prefix->place != place) return false;
#ifdef KS_X86
    const __m128i *seen = (const __m128i *)p, *expected = (const __m128i *)prefix->bytes;
    __m128i low = _mm_cmpeq_epi8(_mm_loadu_si128(seen), _mm_loadu_si128(expected));
    __m128i high = _mm_cmpeq_epi8(_mm_loadu_si128(seen + 1), _mm_loadu_si128(expected + 1));
    uint32_t same = (uint32_t)_mm_movemask_epi8(high) << 16 | (uint32_t)_mm_movemask_epi8(low);
    if (~same & prefix->head_mask) return false;
    if (__builtin_expect(prefix->size <= KS_GUESS_HEAD, 1)) return true;
#endif
    return memcmp(p, prefix->bytes, prefix->size) == 0;
}

KS_INLINE ks_prefix *ks_successor(ks_guesses *guesses, const ks_prefix *last, size_t which) {
    return (ks_prefix *)(void *)((char *)guesses->known + last->next[which]);
}

/* The prefix at `p`, if it is one that has lately followed `last`. */
KS_INLINE ks_prefix *ks_guess_prefix(ks_guesses *guesses, const ks_prefix *last, uint8_t place,
                                     const char *p, const char *end) {
    if (__builtin_expect(!ks_has_room(p, end, KS_GUESS_SIZE), 0)) return NULL;
    ks_prefix *prefix = ks_successor(guesses, last, 0);
    if (__builtin_expect(ks_prefix_matches(prefix, place, p), 1)) return prefix;
    for (size_t i = 1; i < KS_SUCCESSORS; i++) {
        prefix = ks_successor(guesses, last, i);
        if (ks_prefix_matches(prefix, place, p)) return prefix;
    }
    return NULL;
}

/* Notes that a prefix followed `last`. What is returned holds until the next one is learnt. */
ks_prefix *ks_learn_prefix(ks_guesses *guesses, ks_prefix *last, uint8_t place, ks_text bytes,
                           ks_prefix_meaning meaning);

#endif
