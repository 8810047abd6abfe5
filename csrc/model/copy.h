/* A decoded object borrows from its input. This gives it a single block of its own. */
#ifndef KS_MODEL_COPY_H
#define KS_MODEL_COPY_H

#include "model/object.h"

size_t ks_copy_size(const ks_object *object);

/* `block` holds ks_copy_size bytes, and starts with the copy. */
ks_object *ks_copy(const ks_object *object, void *block);

#endif
