/* What to do about a cause, in one sentence. */
#ifndef KS_EXPLAIN_HINT_H
#define KS_EXPLAIN_HINT_H

#include "explain/explain.h"

/* For a diagnosis that has a cause. */
ks_text ks_hint_for(ks_arena *arena, const ks_diagnosis *diagnosis);

/* What is left of a hint when its pod is no longer there. */
ks_text ks_hint_once_gone(ks_text hint);

#endif
