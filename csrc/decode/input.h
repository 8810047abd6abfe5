/* The bytes that a decoder is reading, and why it stopped. */
#ifndef KS_DECODE_INPUT_H
#define KS_DECODE_INPUT_H

#include "decode/json_guess.h"
#include "decode/skip.h"
#include "model/builder.h"

/* Where an object's members are. */
typedef struct {
    const char *start, *end; /* `end` is NULL unless all were noted */
    size_t count;
    struct {
        ks_text key;
        const char *value;
    } members[32];
} ks_outline;

/* Those of an object and of its metadata, spec, containers and status. Decoding notes them, so that
 * a second pass over the same bytes can go straight to the members that it wants. */
typedef struct {
    size_t count;
    ks_outline items[16];
} ks_outlines;

/* Decoding functions take a position and return the next one, or NULL to stop. After NULL,
 * `problem` says what is malformed; without one, the bytes ran out. */
typedef struct {
    ks_builder builder;
    ks_guesses *guesses;
    ks_skipper *skipper;
    ks_outlines *outlines; /* NULL unless there will be a second pass */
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
