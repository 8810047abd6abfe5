#include "decode/protobuf.h"

#include "base/simd.h"
#include "base/timestamp.h"

KS_INLINE const char *read_varint(ks_input *in, const char *p, const char *end, uint64_t *value) {
    if (__builtin_expect(p < end && !(*p & 0x80), 1)) {
        *value = (uint8_t)*p;
        return p + 1;
    }
    *value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        if (p == end) return NULL;
        uint8_t byte = (uint8_t)*p++;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return p;
    }
    return ks_malformed(in, p, "a number is longer than 64 bits");
}

KS_INLINE const char *read_tag(ks_input *in, const char *start, const char *end,
                               ks_protobuf_tag *tag) {
    /* Most fields are short strings or messages, whose key and size take a byte each. */
    if (__builtin_expect(end - start >= 2, 1)) {
        uint64_t key = (uint8_t)start[0], size = (uint8_t)start[1];
        if (__builtin_expect((key & 0x87) == KS_WIRE_BYTES && key > 7 && size < 0x80, 1)) {
            *tag = (ks_protobuf_tag){.number = key >> 3, .wire_type = KS_WIRE_BYTES, .size = size};
            return start + 2;
        }
    }
    uint64_t key;
    const char *p = read_varint(in, start, end, &key);
    if (!p) return NULL;
    *tag = (ks_protobuf_tag){.number = key >> 3, .wire_type = (int)(key & 7)};
    if (tag->number == 0) return ks_malformed(in, start, "a field has the number 0");
    if (tag->wire_type == KS_WIRE_BYTES) return read_varint(in, p, end, &tag->size);
    if (tag->wire_type == KS_WIRE_VARINT) return read_varint(in, p, end, &tag->value);
    if (tag->wire_type != KS_WIRE_64_BITS && tag->wire_type != KS_WIRE_32_BITS) {
        return ks_malformed(in, start, "a field has an unknown wire type");
    }
    tag->size = tag->wire_type == KS_WIRE_64_BITS ? 8 : 4;
    return p;
}

const char *ks_protobuf_read_tag(ks_input *in, const char *p, const char *end,
                                 ks_protobuf_tag *tag) {
    return read_tag(in, p, end, tag);
}

/* Takes the first field off a whole message. False at its end, and when it is malformed. */
KS_INLINE bool next_field(ks_input *in, ks_text *message, ks_protobuf_tag *tag, ks_text *content) {
    if (message->size == 0 || in->problem) return false;
    const char *end = message->data + message->size, *p = read_tag(in, message->data, end, tag);
    if (!p || tag->size > (uint64_t)(end - p)) {
        if (!in->problem) ks_malformed(in, message->data, "a field runs past its message's end");
        return false;
    }
    *content = (ks_text){p, (size_t)tag->size};
    *message = ks_text_between(p + tag->size, end);
    return true;
}

static ks_text bytes_field(ks_input *in, ks_text message, uint64_t number) {
    ks_protobuf_tag tag;
    ks_text content, found = {0};
    while (next_field(in, &message, &tag, &content)) {
        if (tag.number == number && tag.wire_type == KS_WIRE_BYTES) found = content;
    }
    return found;
}

/* An empty Time is JSON's null, not 1970. */
static ks_int read_time(ks_input *in, ks_text message, const ks_path *path) {
    enum { SECONDS = 1 };
    ks_protobuf_tag tag;
    ks_text content;
    while (next_field(in, &message, &tag, &content)) {
        if (tag.number != SECONDS || tag.wire_type != KS_WIRE_VARINT) continue;
        if (ks_time_fits((int64_t)tag.value)) return ks_int_of((int64_t)tag.value);
        ks_note_wrong_type(&in->builder, path);
    }
    return (ks_int){0};
}

/* An IntOrString has both, and the one that it does not mean is zero. */
static void read_port(ks_input *in, ks_text message, ks_text *port) {
    enum { NUMBER = 2, NAME = 3 };
    ks_protobuf_tag tag;
    ks_text content;
    while (next_field(in, &message, &tag, &content)) {
        if (tag.number == NAME && content.size) *port = content;
        if (tag.number == NUMBER && tag.value && ks_int_fits((int64_t)tag.value))
            ks_store_port(&in->builder, port, ks_int_of((int64_t)tag.value));
    }
}

/* The fields of a map's entry. */
enum { KEY = 1, VALUE = 2 };

/* Each entry is a field of its own, so the first that is known opens the struct. */
static void read_entry(ks_input *in, ks_text entry, void *member, const ks_field *map) {
    ks_text key = bytes_field(in, entry, KEY);
    const ks_field *field = ks_field_named(in->builder.projection, map->schema->id, key);
    if (!field) return;
    char *model;
    memcpy(&model, member, sizeof model);
    if (!model) model = ks_open_struct(&in->builder, map, member);
    *(ks_text *)(void *)(model + field->offset) = bytes_field(in, entry, VALUE);
}

static void read_pair(ks_input *in, ks_text entry, ks_map *map, const ks_field *field) {
    enum { QUANTITY_TEXT = 1 };
    ks_text value = bytes_field(in, entry, VALUE);
    if (field->type == KS_FIELD_QUANTITIES) value = bytes_field(in, value, QUANTITY_TEXT);
    ks_store_pair(&in->builder, map, bytes_field(in, entry, KEY), value);
}

static void read_struct(ks_input *in, ks_text message, const ks_schema *schema, char *model,
                        const ks_path *parent);

/* NOLINTBEGIN(misc-no-recursion): the field table bounds it. */
static void read_bytes(ks_input *in, ks_text content, void *member, ks_path *path) {
    enum { RAW_BYTES = 1 };
    const ks_field *field = path->field;
    ks_any_list list;
    switch (field->type) {
    case KS_FIELD_TEXT: *(ks_text *)member = content; return;
    case KS_FIELD_PORT: read_port(in, content, member); return;
    case KS_FIELD_TEXTS: ks_texts_add(in->builder.arena, member, content); return;
    case KS_FIELD_TIME:
    case KS_FIELD_MARK: *(ks_int *)member = read_time(in, content, path); return;
    case KS_FIELD_RAW: *(ks_text *)member = bytes_field(in, content, RAW_BYTES); return;
    case KS_FIELD_MAP:
    case KS_FIELD_QUANTITIES: read_pair(in, content, member, field); return;
    case KS_FIELD_ENTRIES: read_entry(in, content, member, field); return;
    case KS_FIELD_LIST:
        memcpy(&list, member, sizeof list);
        path->item = list.count + 1;
        break;
    case KS_FIELD_STRUCT:
    case KS_FIELD_OPTIONAL: break;
    default: ks_note_wrong_type(&in->builder, path); return;
    }
    read_struct(in, content, field->schema, ks_open_struct(&in->builder, field, member), path);
}

static void read_number(ks_input *in, const ks_protobuf_tag *tag, void *member,
                        const ks_path *path) {
    bool is_varint = tag->wire_type == KS_WIRE_VARINT;
    int64_t value = (int64_t)tag->value;
    ks_field_type type = path->field->type;
    bool is_integer = type == KS_FIELD_INTEGER || type == KS_FIELD_GENERATION;
    if (is_varint && type == KS_FIELD_BOOLEAN) {
        *(bool *)member = value != 0;
    } else if (is_varint && is_integer && ks_int_fits(value)) {
        *(ks_int *)member = value || type == KS_FIELD_INTEGER ? ks_int_of(value) : (ks_int){0};
    } else if (is_varint && type == KS_FIELD_PORT && ks_int_fits(value)) {
        ks_store_port(&in->builder, member, ks_int_of(value));
    } else if (is_varint && type == KS_FIELD_INTEGERS && ks_int_fits(value)) {
        ks_store_item(&in->builder, member, ks_int_of(value));
    } else {
        ks_note_wrong_type(&in->builder, path);
    }
}

static const ks_field *own_field(const ks_schema *schema, uint64_t number) {
    for (size_t i = 0; number && i < schema->count; i++) {
        if (schema->fields[i].number == number) return &schema->fields[i];
    }
    return NULL;
}

static void read_struct(ks_input *in, ks_text message, const ks_schema *schema, char *model,
                        const ks_path *parent) {
    const ks_projection *projection = in->builder.projection;
    const ks_schema_id id = schema->id;
    if (id != KS_SCHEMA_OF_A_KIND && projection->schemas[id].is_empty) return;
    ks_protobuf_tag tag;
    ks_text content;
    while (next_field(in, &message, &tag, &content)) {
        const ks_field *field = id == KS_SCHEMA_OF_A_KIND
                                    ? own_field(schema, tag.number)
                                    : ks_field_numbered(projection, id, tag.number);
        if (!field) continue;
        ks_path path = {parent, field, 0};
        if (tag.wire_type == KS_WIRE_BYTES) {
            read_bytes(in, content, model + field->offset, &path);
        } else {
            read_number(in, &tag, model + field->offset, &path);
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

bool ks_protobuf_decode(ks_input *in, ks_text message, ks_schema_id schema, void *model) {
    read_struct(in, message, &ks_schemas[schema], model, NULL);
    return !in->problem;
}

void ks_protobuf_decode_own(ks_input *in, ks_text message, const ks_schema *schema, void *model) {
    ks_input again = *in;
    read_struct(&again, message, schema, model, NULL);
}

bool ks_protobuf_unwrap(ks_input *in, ks_text bytes, ks_envelope *envelope) {
    *envelope = (ks_envelope){0};
    if (!ks_starts_with(bytes, KS_PROTOBUF_MAGIC))
        return ks_reject(in, bytes.data, "the bytes lack Kubernetes' protobuf prefix");
    ks_text message = ks_text_between(bytes.data + KS_PROTOBUF_MAGIC.size, bytes.data + bytes.size);
    return ks_protobuf_decode(in, message, KS_SCHEMA_ENVELOPE, envelope);
}
