#include "decode/json_guess.h"

enum { MOST_PROBES = 4 };

void ks_guesses_init(ks_guesses *guesses) { memset(guesses, 0, sizeof *guesses); }

/* Where these bytes are, or else an unused slot, or else one to take over. */
static ks_prefix *slot_for(ks_guesses *guesses, uint8_t place, const char bytes[KS_GUESS_SIZE]) {
    uint64_t hash = place;
    for (size_t at = 0; at < KS_GUESS_SIZE; at += 8) {
        hash = (hash ^ ks_load_word(bytes + at)) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 32;
    }
    ks_prefix *slot = NULL;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        slot = &guesses->known[(hash + probe) % KS_GUESS_COUNT];
        if (!slot->place) break;
        if (slot->place == place && memcmp(slot->bytes, bytes, KS_GUESS_SIZE) == 0) break;
    }
    return slot;
}

ks_prefix *ks_learn_prefix(ks_guesses *guesses, ks_prefix *last, uint8_t place, ks_text bytes,
                           ks_prefix_meaning meaning) {
    bool fits = bytes.size <= KS_GUESS_SIZE;
    char padded[KS_GUESS_SIZE] = {0};
    memcpy(padded, bytes.data, fits ? bytes.size : KS_GUESS_SIZE);
    ks_prefix *prefix = slot_for(guesses, place, padded);
    memcpy(prefix->bytes, padded, KS_GUESS_SIZE);
    prefix->meaning = meaning;
    prefix->place = fits ? place : 0;
    prefix->size = (uint8_t)bytes.size;
    prefix->head_mask = bytes.size < KS_GUESS_HEAD ? ((uint32_t)1 << bytes.size) - 1 : UINT32_MAX;
    for (size_t i = KS_SUCCESSORS - 1; i > 0; i--) last->next[i] = last->next[i - 1];
    last->next[0] = (uint16_t)((char *)prefix - (char *)guesses->known);
    return prefix;
}
