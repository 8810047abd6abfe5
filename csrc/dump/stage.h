/* Bytes that are made a piece at a time, from a text, a file or the bytes of an earlier stage.
 * Nothing here raises, since libyaml pulls from a stage in the middle of a token. */
#ifndef KS_DUMP_STAGE_H
#define KS_DUMP_STAGE_H

#include "base/buffer.h"

#include <stdio.h>

enum { KS_PIECE_SIZE = 128 << 10 };

/* The first member of each kind of stage. All start zeroed. */
typedef struct ks_stage {
    bool (*fill)(struct ks_stage *stage); /* adds some bytes; false once no more will come */
    struct ks_stage *from;
    void (*release)(struct ks_stage *stage); /* frees what else it holds, if anything */
    ks_buffer bytes;
    size_t taken;
    bool has_ended;
    const char *problem; /* what ended it early. It comes after the bytes that it has. */
    char message[256];
} ks_stage;

/* The one problem that is not the input's fault. */
extern const char ks_no_memory[];

/* What has not been taken: `least` bytes or more, unless it ends sooner. They last until the next
 * call. */
ks_text ks_stage_peek(ks_stage *stage, size_t least);

static inline void ks_stage_take(ks_stage *stage, size_t size) { stage->taken += size; }

/* Takes the next piece, which is empty at the end. */
ks_text ks_stage_next(ks_stage *stage);

/* The problem, if there is one within the next piece. */
const char *ks_stage_early_problem(ks_stage *stage);

/* Closes the stages before it too. */
void ks_stage_close(ks_stage *stage);

/* Where `fill` may write, or NULL if memory has run out. */
char *ks_stage_room(ks_stage *stage, size_t size);

/* These say whether the stage goes on, so `fill` can return them. */
bool ks_stage_put(ks_stage *stage, ks_text bytes);
bool ks_stage_pass(ks_stage *stage, size_t size); /* takes bytes that it has peeked at, unchanged */
bool ks_stage_repeat(ks_stage *stage, char byte, size_t count);
bool ks_stage_lack_memory(ks_stage *stage);
bool ks_stage_fail(ks_stage *stage, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The stage before has run out. If that one has no problem, this one has `problem`, or none. */
bool ks_stage_end(ks_stage *stage, const char *problem);

/* Where the bytes start. */
typedef struct {
    ks_stage stage;
    ks_text text;
    FILE *file;
    int open_error;
} ks_origin;

ks_stage *ks_from_text(ks_origin *origin, ks_text text);

/* A NULL path is standard input. */
ks_stage *ks_from_file(ks_origin *origin, const char *path);

#endif
