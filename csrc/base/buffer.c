#include "base/buffer.h"

#include <stdlib.h>

bool ks_buffer_reserve(ks_buffer *buffer, size_t extra) {
    if (extra <= buffer->capacity - buffer->size) return true;
    size_t needed = buffer->size + extra, capacity = needed + needed / 2;
    char *data = capacity < extra ? NULL : realloc(buffer->data, capacity);
    if (!data) return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool ks_buffer_append(ks_buffer *buffer, ks_text bytes) {
    if (bytes.size == 0) return true;
    if (!ks_buffer_reserve(buffer, bytes.size)) return false;
    memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
    buffer->size += bytes.size;
    return true;
}

void ks_buffer_drop_front(ks_buffer *buffer, size_t count) {
    if (count == 0) return;
    buffer->size -= count;
    memmove(buffer->data, buffer->data + count, buffer->size);
}

void ks_buffer_free(ks_buffer *buffer) {
    free(buffer->data);
    *buffer = (ks_buffer){0};
}
