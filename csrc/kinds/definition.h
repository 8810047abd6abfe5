/* What a custom resource asks of its definition. */
#ifndef KS_KINDS_DEFINITION_H
#define KS_KINDS_DEFINITION_H

#include "base/format.h"

/* Under this key is a kind's definition, if a column that it prints reads the status. */
static inline ks_text ks_status_column_key(ks_arena *arena, ks_text kind, ks_text group) {
    return ks_format(arena, "column/%t.%t", kind, group);
}

#endif
