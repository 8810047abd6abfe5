/* Growable bytes on the heap, for what outlives one call. A zeroed buffer is empty. */
#ifndef KS_BASE_BUFFER_H
#define KS_BASE_BUFFER_H

#include "base/text.h"

typedef struct {
    char *data;
    size_t size, capacity;
} ks_buffer;

/* These return false when memory runs out, and leave the buffer as it was. */
bool ks_buffer_reserve(ks_buffer *buffer, size_t extra);
bool ks_buffer_append(ks_buffer *buffer, ks_text bytes);

void ks_buffer_drop_front(ks_buffer *buffer, size_t count);
void ks_buffer_free(ks_buffer *buffer);

static inline ks_text ks_buffer_text(const ks_buffer *buffer) {
    return (ks_text){buffer->data ? buffer->data : "", buffer->size};
}

#endif
