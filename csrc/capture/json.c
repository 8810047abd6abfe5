#include "capture/json.h"

#include "base/escape.h"

static void put(ks_arena *arena, ks_buffer *buffer, ks_text text) {
    ks_allocated(arena, ks_buffer_append(buffer, text) ? buffer : NULL);
}

static void put_string(ks_arena *arena, ks_buffer *buffer, ks_text text) {
    ks_allocated(arena, ks_buffer_reserve(buffer, ks_escaped_bound(text)) ? buffer : NULL);
    buffer->size = (size_t)(ks_write_json_string(buffer->data + buffer->size, text) - buffer->data);
}

/* NOLINTBEGIN(misc-no-recursion): the field table and KS_DEEPEST_DEFERRED bound it. */
static void put_children(ks_arena *arena, ks_buffer *buffer, const ks_value *value) {
    bool is_object = value->type == KS_OBJECT;
    uint32_t written = 0;
    put(arena, buffer, ks_text_of(is_object ? "{" : "["));
    KS_EACH(ks_value, child, ks_children(value)) {
        if (written++) put(arena, buffer, ks_text_of(","));
        if (is_object) {
            put_string(arena, buffer, child->key);
            put(arena, buffer, ks_text_of(":"));
        }
        /* An item that was empty has been left out, but paths count it. */
        for (; !is_object && written < child->position; written++)
            put(arena, buffer, ks_text_of("null,"));
        ks_append_json(arena, buffer, child);
    }
    put(arena, buffer, ks_text_of(is_object ? "}" : "]"));
}

void ks_append_json(ks_arena *arena, ks_buffer *buffer, const ks_value *value) {
    switch (value->type) {
    case KS_NOTHING: put(arena, buffer, ks_text_of("null")); break;
    case KS_STRING: put_string(arena, buffer, value->text); break;
    case KS_INTEGER: put(arena, buffer, ks_format(arena, "%d", ks_or(value->number, 0))); break;
    case KS_BOOLEAN: put(arena, buffer, ks_text_of(value->is_true ? "true" : "false")); break;
    default: put_children(arena, buffer, value);
    }
}
/* NOLINTEND(misc-no-recursion) */
