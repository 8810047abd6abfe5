/* Measures, cuts and wraps valid UTF-8 by the cells that it takes on a terminal. */
#ifndef KS_RENDER_CELLS_H
#define KS_RENDER_CELLS_H

#include "base/format.h"

#include <stdint.h>

/* Errs on the wide side, which only leaves a line short. */
int64_t ks_width(ks_text text);

ks_text ks_clip(ks_arena *arena, ks_text text, int64_t room);

/* Like `ks_clip`, but for a message, whose end matters most. */
ks_text ks_shorten(ks_arena *arena, ks_text text, int64_t room);

/* The last of `most` lines skips to the end. None starts as a command to a CI runner does. */
ks_texts ks_wrap(ks_arena *arena, ks_text text, int64_t room, int64_t most);

#endif
