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

/* The head changes with the next document, so the item gets copies. */
static inline void ks_inherit_type(ks_arena *arena, ks_object *item, const ks_list_head *head) {
    ks_text kind = ks_item_kind(ks_kept(&head->kind));
    if (item->kind.size || kind.size == 0) return;
    item->kind = ks_copy_text(arena, kind);
    item->api_version =
        ks_either(item->api_version, ks_copy_text(arena, ks_kept(&head->api_version)));
}

/* A document by itself must show that it is an object, or any JSON would pass for a pod. */
static inline ks_text ks_check_loose(ks_arena *arena, const ks_object *object) {
    if (object->kind.size) return ks_check_is_object(arena, object);
    if (object->meta.name.size) return (ks_text){0};
    return ks_text_of("expected a Kubernetes list or object, got one with no items, kind or name");
}

static inline const char *ks_format_name(const ks_stream *stream) {
    return stream->format == KS_FORMAT_PROTOBUF ? "protobuf" : stream->format ? "JSON" : "input";
}

#endif
