/* What a saved report, or a wait's result, must look like to be rendered. */
#ifndef KS_REPORT_SHAPE_H
#define KS_REPORT_SHAPE_H

#include "base/text.h"

/* Saved reports must open in every later release. Adding a field needs no new version. */
enum { KS_REPORT_VERSION = 1 };

typedef enum {
    KS_SHAPE_TEXT,
    KS_SHAPE_BOOLEAN,
    KS_SHAPE_NUMBER,
    KS_SHAPE_WHOLE,
    KS_SHAPE_LIST,
    KS_SHAPE_OBJECT,
    KS_SHAPE_ANY,
} ks_shape_type;

typedef struct ks_shape ks_shape;

typedef struct {
    const char *names; /* with spaces between */
    const ks_shape *shape;
} ks_shape_fields;

struct ks_shape {
    ks_shape_type type;
    const ks_shape *each;          /* of a list's items, or of all of an object's fields */
    const ks_shape_fields *fields; /* ending in a zeroed one */
    const char *required[3];       /* ending in NULL */
};

extern const ks_shape ks_report_shape, ks_result_shape;

/* Of an item or a field. One that a later release adds only has to be JSON. */
const ks_shape *ks_shape_within(const ks_shape *shape, ks_text name);

/* Such as "a whole number". */
const char *ks_shape_name(ks_shape_type type);

#endif
