/* Removes what a terminal shows around objects: prompts, and Helm's lines on the chart it pulled.
 */
#ifndef KS_DUMP_TRANSCRIPT_H
#define KS_DUMP_TRANSCRIPT_H

#include "dump/stage.h"

typedef struct {
    ks_stage stage;
    bool is_within_line, has_output;
} ks_transcript;

/* Whether it has Helm's lines, or starts or ends with a prompt. Only then is each line looked at.
 * A head that is less than a piece is the whole input. */
bool ks_is_transcript(ks_text head);

/* Lines keep their place and size, so that messages still point into the input as it was saved. */
ks_stage *ks_remove_prompts(ks_transcript *transcript, ks_stage *from);

#endif
