/* The objects of a list spell their keys alike and in the same order, so what led from one value to
 * the next before will most likely do so again. One comparison checks that guess, and takes the
 * place of reading a comma, white space, a key and a colon, and of looking the key up. A wrong
 * guess costs only time. */
#ifndef KS_DECODE_JSON_GUESS_H
#define KS_DECODE_JSON_GUESS_H

#include "base/simd.h"
#include "model/fields.h"

enum { KS_GUESS_HEAD = 32, KS_GUESS_SIZE = 64, KS_GUESS_COUNT = 512 };

/* What follows a lead. Those to a string end with its opening quote. */
typedef enum {
    KS_LEADS_TO_TEXT,
    KS_LEADS_TO_UNREAD_STRING,
    KS_LEADS_TO_VALUE,
    KS_LEADS_OUT,
} ks_lead_type;

typedef struct {
    const ks_field *field; /* NULL for one that is not read */
    uint32_t field_bit;    /* among those of its schema */
    ks_lead_type type;
} ks_lead_meaning;

/* The bytes from an object's opening brace, or from one of its values, to the next value or past
 * its closing brace. */
typedef struct ks_lead {
    char bytes[KS_GUESS_SIZE];
    struct ks_lead *next[2]; /* the last two that followed it */
    ks_lead_meaning meaning;
    uint32_t head_mask; /* a bit for each of the first bytes */
    uint8_t size;
    uint8_t place; /* where it may stand; 0 for nowhere */
} ks_lead;

/* They serve one projection. */
typedef struct {
    ks_lead starts[KS_SCHEMA_COUNT], known[KS_GUESS_COUNT];
} ks_guesses;

void ks_guesses_init(ks_guesses *guesses);

_Static_assert(KS_SCHEMA_COUNT * 2 <= UINT8_MAX, "a lead keeps its place in a byte");

static inline unsigned ks_place_of(ks_schema_id schema, bool is_first) {
    return 1 + schema * 2 + is_first;
}

KS_INLINE bool ks_lead_holds(const ks_lead *lead, unsigned place, const char *p) {
    if (lead->place != place) return false;
#ifdef KS_X86
    const __m128i *seen = (const __m128i *)p, *expected = (const __m128i *)lead->bytes;
    __m128i low = _mm_cmpeq_epi8(_mm_loadu_si128(seen), _mm_loadu_si128(expected));
    __m128i high = _mm_cmpeq_epi8(_mm_loadu_si128(seen + 1), _mm_loadu_si128(expected + 1));
    uint32_t same = (uint32_t)_mm_movemask_epi8(high) << 16 | (uint32_t)_mm_movemask_epi8(low);
    if (~same & lead->head_mask) return false;
    if (__builtin_expect(lead->size <= KS_GUESS_HEAD, 1)) return true;
#endif
    return memcmp(p, lead->bytes, lead->size) == 0;
}

/* The lead at `p`, if it is one that has lately followed `last`. */
KS_INLINE ks_lead *ks_guess_lead(const ks_lead *last, unsigned place, const char *p,
                                 const char *end) {
    if (end - p < KS_GUESS_SIZE) return NULL;
    if (__builtin_expect(ks_lead_holds(last->next[0], place, p), 1)) return last->next[0];
    return ks_lead_holds(last->next[1], place, p) ? last->next[1] : NULL;
}

/* Notes that a lead followed `last`. What is returned holds until the next one is learnt. */
ks_lead *ks_learn_lead(ks_guesses *guesses, ks_lead *last, unsigned place, ks_text bytes,
                       ks_lead_meaning meaning);

#endif
