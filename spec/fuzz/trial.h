/* One run of the readers and rules, with its memory and a digest of all that came of it. */
#ifndef KS_FUZZ_TRIAL_H
#define KS_FUZZ_TRIAL_H

#include "base/arena.h"
#include "decode/input.h"
#include "model/object.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

typedef struct {
    ks_arena arena;
    struct block *blocks;
    uint64_t digest;
} trial;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void begin_trial(trial *t);

/* Frees its memory and returns the digest. */
uint64_t end_trial(trial *t);

/* These read every byte, so that ASan sees a text that points where it should not. */
void note_text(trial *t, ks_text text);
void note_number(trial *t, int64_t number);

/* Notes what every rule says of the objects, calling each as csrc/bind would. */
void note_rules(trial *t, ks_objects objects);

/* An input that decodes every field that any rule reads. */
ks_input input_of_every_field(ks_arena *arena, ks_skipper *skipper);

/* Reads the bytes whole and in pieces, on every skip path, and aborts if the outcomes differ.
 * Returns a digest of the outcome, which is the same on every processor. */
uint64_t compare_readings(ks_text bytes, bool is_watch);

#endif
