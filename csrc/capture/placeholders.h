/* What a capture has in place of secrets. Each is a number in the order of first use, so it tells
 * only which values are equal. */
#ifndef KS_CAPTURE_PLACEHOLDERS_H
#define KS_CAPTURE_PLACEHOLDERS_H

#include "base/index.h"
#include "model/kind.h"
#include "rules/changes.h"

/* Free `seen` at the end. */
typedef struct {
    ks_hider hider;
    ks_index seen;
    ks_text family;
} ks_placeholders;

/* Equal values look alike only within one pod, or the revisions of one workload. Otherwise whoever
 * may create an object could test a guess with it. */
ks_hider *ks_hider_for(ks_placeholders *placeholders, ks_arena *arena, const ks_object *object);

#endif
