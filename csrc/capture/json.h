/* A value as JSON, on one line. */
#ifndef KS_CAPTURE_JSON_H
#define KS_CAPTURE_JSON_H

#include "base/buffer.h"
#include "model/value.h"

/* Raises through the arena when memory runs out. */
void ks_append_json(ks_arena *arena, ks_buffer *buffer, const ks_value *value);

#endif
