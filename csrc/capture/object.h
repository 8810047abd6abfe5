/* A model as a value, by the schemas that decoders walk. So it has only what rules read. */
#ifndef KS_CAPTURE_OBJECT_H
#define KS_CAPTURE_OBJECT_H

#include "capture/placeholders.h"

/* An object as a capture has it, with placeholders for whatever can be a secret. */
ks_value ks_captured_object(ks_arena *arena, ks_placeholders *placeholders,
                            const ks_object *object);

/* Any other struct, in which nothing is hidden. */
ks_value ks_value_of_struct(ks_arena *arena, const ks_schema *schema, const void *model);

#endif
