/* What a capture has besides objects: items of its own, and marks on the objects. Every later
 * release must read these, as docs/captures.md describes them. */
#ifndef KS_CAPTURE_FORMAT_H
#define KS_CAPTURE_FORMAT_H

#include "decode/input.h"
#include "model/kind.h"

#define KS_CAPTURE_GROUP "kubestatus"

enum { KS_CAPTURE_VERSION = 1 };

/* What the store knew of an object, and its fields cannot say. */
typedef struct {
    bool removed, was_cut_short, is_stand_in;
    ks_text flaw;
} ks_marks;

extern const ks_schema ks_marks_schema;

ks_marks ks_marks_of(const ks_object *object);

/* Gives an object its marks back. Returns whether it is a stand-in, whose JSON is all there is. */
bool ks_read_marks(ks_input *in, ks_object *object, ks_text json);

static inline bool ks_is_capture_item(const ks_object *object) {
    return ks_is(ks_group_of(object->api_version), KS_CAPTURE_GROUP) &&
           ks_is_among(object->kind, "Capture Log Verdict");
}

/* Decodes such an item, and gives the schema of what it returns. Raises unless it is sound. */
const void *ks_read_capture_item(ks_input *in, ks_text kind, ks_text json,
                                 const ks_schema **schema);

#endif
