/* The columns of `kubestatus pods`, and a pod's cells in them. */
#ifndef KS_LISTING_LAYOUT_H
#define KS_LISTING_LAYOUT_H

#include "base/format.h"
#include "path/set.h"
#include "rules/context.h"

typedef enum { KS_LAYOUT_TABLE, KS_LAYOUT_WIDE, KS_LAYOUT_NAME, KS_LAYOUT_CUSTOM } ks_layout_type;

typedef struct {
    ks_layout_type type;
    bool has_namespace; /* for a table, wide or not */
    ks_path_set custom; /* named by their headings */
} ks_layout;

ks_texts ks_headings_of(ks_arena *arena, const ks_layout *layout);

typedef struct {
    const ks_object *object; /* a wide table needs all of its fields */
    ks_text json;            /* custom columns need it */
    bool is_gone;
    bool has_times; /* in place of ages, so that its cells change only when it does */
} ks_listed_pod;

/* A cell with NULL data has nothing to show. */
ks_texts ks_cells_of(ks_context *context, const ks_input *in, const ks_layout *layout,
                     ks_listed_pod pod);

#endif
