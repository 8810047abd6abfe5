/* The items of an API list carry no kind. These work out what they are. */
#ifndef KS_BIND_ITEMS_H
#define KS_BIND_ITEMS_H

#include "decode/stream.h"
#include "model/kind.h"

/* Pod for PodList. Empty for the plain List, whose items may be anything. */
static inline ks_text ks_item_kind(ks_text list_kind) {
    size_t suffix = strlen("List");
    return ks_ends_with(list_kind, "List") ? (ks_text){list_kind.data, list_kind.size - suffix}
                                           : (ks_text){0};
}

/* The type of a list's items. It borrows from the head, which changes with the next document. */
static inline ks_type ks_item_type(const ks_list_head *head) {
    return (ks_type){ks_kept(&head->api_version), ks_item_kind(ks_kept(&head->kind))};
}

static inline void ks_inherit_type(ks_object *item, ks_type type) {
    if (item->kind.size || type.kind.size == 0) return;
    item->kind = type.kind;
    item->api_version = ks_either(item->api_version, type.api_version);
}

/* A document by itself must show that it is an object, or any JSON would pass for a pod. */
static inline ks_text ks_check_loose(ks_input *in, ks_frame *frame) {
    ks_object *object = &frame->object;
    /* A scan passes over the message, which is what the user needs of a Status. */
    if (ks_is_api_status(object) && ks_decode_status(in, frame->bytes, &frame->status)) {
        object->event.message = frame->status.message;
    }
    if (object->kind.size) return ks_check_is_object(in->builder.arena, object);
    if (object->meta.name.size) return (ks_text){0};
    return ks_text_of("expected a Kubernetes list or object, got one with no items, kind or name");
}

static inline const char *ks_format_name(const ks_stream *stream) {
    return stream->format == KS_FORMAT_PROTOBUF ? "protobuf" : stream->format ? "JSON" : "input";
}

#endif
