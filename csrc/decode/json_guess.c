#include "decode/json_guess.h"

enum { MOST_PROBES = 4 };

/* No lead is ever without successors, which spares the guess a test. */
static void clear(ks_lead *lead) { *lead = (ks_lead){.next = {lead, lead}}; }

void ks_guesses_init(ks_guesses *guesses) {
    for (size_t i = 0; i < KS_SCHEMA_COUNT; i++) clear(&guesses->starts[i]);
    for (size_t i = 0; i < KS_GUESS_COUNT; i++) clear(&guesses->known[i]);
}

/* Where these bytes are, or else an unused slot, or else one to take over. */
static ks_lead *slot_for(ks_guesses *guesses, unsigned place, const char bytes[KS_GUESS_SIZE]) {
    uint64_t hash = place;
    for (size_t at = 0; at < KS_GUESS_SIZE; at += 8) {
        hash = (hash ^ ks_load_word(bytes + at)) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 32;
    }
    ks_lead *slot = NULL;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        slot = &guesses->known[(hash + probe) % KS_GUESS_COUNT];
        if (!slot->place) break;
        if (slot->place == place && memcmp(slot->bytes, bytes, KS_GUESS_SIZE) == 0) break;
    }
    return slot;
}

ks_lead *ks_learn_lead(ks_guesses *guesses, ks_lead *last, unsigned place, ks_text bytes,
                       ks_lead_meaning meaning) {
    bool fits = bytes.size <= KS_GUESS_SIZE;
    char padded[KS_GUESS_SIZE] = {0};
    memcpy(padded, bytes.data, fits ? bytes.size : KS_GUESS_SIZE);
    ks_lead *lead = slot_for(guesses, place, padded);
    memcpy(lead->bytes, padded, KS_GUESS_SIZE);
    lead->meaning = meaning;
    lead->place = fits ? (uint8_t)place : 0;
    lead->size = (uint8_t)bytes.size;
    lead->head_mask = bytes.size < KS_GUESS_HEAD ? ((uint32_t)1 << bytes.size) - 1 : UINT32_MAX;
    last->next[1] = last->next[0];
    last->next[0] = lead;
    return lead;
}
