/* What a capture keeps of a custom resource's status, which may hold anything. */
#ifndef KS_CAPTURE_STATUS_H
#define KS_CAPTURE_STATUS_H

#include "model/kind.h"

/* Its conditions and generations, and those other values that its verdict turns on. */
ks_value ks_needed_status(ks_arena *arena, const ks_object *object);

#endif
