/* The items of an API list carry no kind. These work out what they are. */
#ifndef KS_BIND_ITEMS_H
#define KS_BIND_ITEMS_H

#include "decode/json.h"
#include "decode/protobuf.h"
#include "decode/stream.h"
#include "kinds/registry.h"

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

/* Gives an object its kind, and returns that kind's schema if it has fields of its own to fill. */
static inline const ks_schema *ks_set_type(ks_arena *arena, ks_object *object,
                                           const ks_kind *assumed) {
    object->type = ks_kind_of(object, assumed);
    const ks_kind *kind = object->type;
    const ks_schema *schema = kind->lacks_own && kind->lacks_own(object) ? NULL : kind->schema;
    object->own = schema ? memset(ks_allocate(arena, schema->size), 0, schema->size) : NULL;
    if (schema && kind->prepare_own) kind->prepare_own(arena, object);
    return schema;
}

/* Adds the flaws that were met in an object's own fields to those that it has. */
static inline void ks_add_flaws(ks_builder *builder, ks_object *object) {
    ks_flaws both[] = {object->flaws, ks_take_flaws(builder)};
    object->flaws = (ks_flaws){0};
    for (size_t i = 0; i < KS_COUNT(both); i++) {
        KS_EACH(ks_flaw, flaw, both[i]) *(ks_flaw *)KS_ADD(builder->arena, object->flaws) = *flaw;
    }
}

/* The same, and fills them from the object's JSON. Without that, they are all absent. */
static inline void ks_read_as_its_kind(ks_input *in, ks_object *object, const ks_kind *assumed,
                                       ks_text json) {
    const ks_schema *schema = ks_set_type(in->builder.arena, object, assumed);
    if (!schema || json.size == 0) return;
    ks_json_decode_own(in, json, schema, object->own);
    ks_add_flaws(&in->builder, object);
}

/* Fills an object that has only the type which its JSON may lack. */
static inline bool ks_decode_item(ks_input *in, ks_text json, ks_object *object) {
    if (!ks_json_decode_whole(in, json, KS_SCHEMA_OBJECT, object)) return false;
    object->flaws = ks_take_flaws(&in->builder);
    ks_read_as_its_kind(in, object, NULL, json);
    return !in->problem;
}

static inline ks_text ks_json_of(const ks_stream *stream, const ks_frame *frame) {
    return stream->format == KS_FORMAT_JSON ? frame->bytes : (ks_text){0};
}

static inline void ks_read_frame_as_its_kind(ks_input *in, const ks_stream *stream,
                                             ks_frame *frame) {
    ks_object *object = &frame->object;
    ks_read_as_its_kind(in, object, NULL, ks_json_of(stream, frame));
    if (object->own && stream->format == KS_FORMAT_PROTOBUF)
        ks_protobuf_decode_own(in, frame->bytes, object->type->schema, object->own);
}

/* A document by itself must show that it is an object, or any JSON would pass for a pod. */
static inline ks_text ks_check_loose(ks_input *in, ks_frame *frame) {
    ks_object *object = &frame->object;
    /* A scan passes over the message, which is what the user needs of a Status. */
    if (ks_is_api_status(object) && ks_decode_status(in, frame->bytes, &frame->status)) {
        object->message = frame->status.message;
    }
    if (object->kind.size) return ks_check_is_object(in->builder.arena, object);
    if (object->meta.name.size) return (ks_text){0};
    return ks_text_of("expected a Kubernetes list or object, got one with no items, kind or name");
}

static inline const char *ks_format_name(const ks_stream *stream) {
    return stream->format == KS_FORMAT_PROTOBUF ? "protobuf" : stream->format ? "JSON" : "input";
}

#endif
