/* Splits one container's log into lines, over any number of answers. The kubelet stamps each line,
 * and a line that is no later than the last one given is not given again. */
#ifndef KS_API_LOG_LINES_H
#define KS_API_LOG_LINES_H

#include "base/buffer.h"
#include "base/format.h"
#include "base/integer.h"

/* The rest of a longer one, stamp included, is dropped. */
enum { KS_LONGEST_LOG_LINE = 64 << 10 };

typedef struct {
    ks_int seconds;
    int nanoseconds;
} ks_stamp;

/* A zeroed one has given nothing. Its owner frees `partial`. */
typedef struct {
    ks_stamp latest;
    uint64_t count; /* of the lines that have had that very stamp */
    bool is_count_unknown;

    /* Of the present answer. */
    ks_buffer partial;
    uint64_t repeats; /* lines with the latest stamp */
    bool has_new_line, is_tail;
} ks_log_position;

/* They last as long as the piece and the arena. */
typedef struct {
    ks_texts lines;     /* with no stamp and no line break */
    ks_texts unstamped; /* the kubelet's own complaints */
} ks_log_lines;

/* A tail may leave out lines that have the stamp of its first. */
void ks_begin_log_answer(ks_log_position *position, bool is_tail);

/* The new lines that a piece of the answer completes. */
ks_log_lines ks_read_log_piece(ks_arena *arena, ks_log_position *position, ks_text piece);

/* Lines made safe to print, each after a prefix, with line breaks between them and tabs as spaces.
 */
ks_text ks_log_text(ks_arena *arena, ks_texts lines, ks_text prefix);

#endif
