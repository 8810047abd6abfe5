/* A decoded object borrows from its input. This gives it a single block of its own, but for the
 * texts and lists that it has in common with `base`: a copy of the same kind that outlives it. */
#ifndef KS_MODEL_COPY_H
#define KS_MODEL_COPY_H

#include "model/object.h"

/* The size of that block. It points the object at what it shares with `base`, which may be NULL. */
size_t ks_prepare_copy(ks_object *object, const ks_object *base);

/* For an object that has been prepared with the same base. The block starts with the copy. */
ks_object *ks_copy(const ks_object *object, const ks_object *base, void *block);

#endif
