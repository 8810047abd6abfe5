/* The bytes that a decoder is reading, and why it stopped. */
#ifndef KS_DECODE_INPUT_H
#define KS_DECODE_INPUT_H

#include "decode/json_guess.h"
#include "decode/skip.h"
#include "model/builder.h"

/* Decoding functions take a position and return the next one, or NULL to stop. After NULL,
 * `problem` says what is malformed; without one, the bytes ran out. */
typedef struct {
    ks_builder builder;
    ks_guesses *guesses;
    ks_skipper *skipper;
    const char *end;
    const char *problem, *problem_at;
} ks_input;

static inline const char *ks_malformed(ks_input *in, const char *at, const char *problem) {
    in->problem = problem;
    in->problem_at = at;
    return NULL;
}

/* The same, for a function that says whether it succeeded. */
static inline bool ks_reject(ks_input *in, const char *at, const char *problem) {
    return ks_malformed(in, at, problem) != NULL;
}

#endif
