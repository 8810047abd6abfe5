/* What the words in a status usually mean, however they are cased and joined. */
#ifndef KS_KINDS_CUSTOM_VOCABULARY_H
#define KS_KINDS_CUSTOM_VOCABULARY_H

#include "base/format.h"

/* From best to worst. */
typedef enum { KS_NO_SIGNAL, KS_HEALTHY, KS_PAUSED, KS_PROGRESSING, KS_DEGRADED } ks_health_state;

/* "NotReady", "NOT_READY" and "not ready" all give `not` and `ready`. Only the first few count. */
ks_texts ks_words_of(ks_arena *arena, ks_text text);

/* Whether any, the first or the last of some words is among others, which have spaces between. */
bool ks_has_word(ks_texts words, const char *among);
bool ks_starts_with_word(ks_texts words, const char *among);
bool ks_ends_with_word(ks_texts words, const char *among);

/* What a phase or a reason says. */
ks_health_state ks_health_of_words(ks_texts words);

/* What a condition of this type, or a flag of this name, says when it is true. */
ks_health_state ks_health_of_type(ks_texts words);

/* These take only the plainest words, for a reason that is to outweigh its condition's status. */
bool ks_says_failed(ks_texts words);
bool ks_says_done(ks_texts words);

/* Whether a state plainly says that something is not ready, and not only that it is at work. */
bool ks_says_unready(ks_texts words);

/* Whether a reason or a state says that a feature has not been asked for. */
bool ks_says_unused(ks_texts words);

/* Whether a condition of this type is advice, whatever its status and reason. */
bool ks_only_informs(ks_texts words);

/* Whether a phase only says that something is running, which for a run is not yet the end. */
bool ks_says_running(ks_texts words);

#endif
