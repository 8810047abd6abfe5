/* Frames a protobuf PodList or Pod: the magic, then an envelope whose `raw` field is the content.
 */
#include "base/limits.h"
#include "decode/framing.h"
#include "decode/protobuf.h"

enum step { MAGIC, ENVELOPE, LIST };
enum { ENVELOPE_TYPE = 1, ENVELOPE_RAW = 2, LIST_METADATA = 1, LIST_ITEM = 2 };

/* Consumes a field whose content starts at `p`, once all of it has come. */
static bool take_content(ks_input *in, ks_text *bytes, const char *p, const ks_protobuf_tag *tag,
                         ks_text *content) {
    if (tag->size > KS_MAX_OBJECT_SIZE) ks_malformed(in, bytes->data, KS_OBJECT_TOO_LARGE);
    if (in->problem || tag->size > (uint64_t)(in->end - p)) return false;
    *content = (ks_text){p, (size_t)tag->size};
    ks_consume(bytes, p + tag->size);
    return true;
}

static bool is_message(const ks_protobuf_tag *tag, uint64_t number) {
    return tag->number == number && tag->wire_type == KS_WIRE_BYTES;
}

static bool decode_pod(ks_input *in, ks_text content, ks_frame *frame) {
    frame->object = (ks_object){.kind = ks_text_of("Pod"), .api_version = ks_text_of("v1")};
    frame->bytes = content;
    return ks_protobuf_decode(in, content, KS_SCHEMA_OBJECT, &frame->object);
}

static bool read_type(ks_list_head *head, ks_input *in, ks_text content) {
    ks_type type = {0};
    if (!ks_protobuf_decode(in, content, KS_SCHEMA_TYPE, &type)) return false;
    if (!ks_is(type.kind, "PodList") && !ks_is(type.kind, "Pod"))
        return ks_reject(in, content.data,
                         "protobuf is read only for pods, and this is another kind");
    return ks_keep_text(in, content.data, &head->kind, type.kind) &&
           ks_keep_text(in, content.data, &head->api_version, type.api_version);
}

static bool read_magic(ks_stream *stream, ks_input *in, ks_text *bytes) {
    if (bytes->size < KS_PROTOBUF_MAGIC.size) return false;
    if (!ks_starts_with(*bytes, KS_PROTOBUF_MAGIC))
        return ks_reject(in, bytes->data, "the bytes lack Kubernetes' protobuf prefix");
    ks_consume(bytes, bytes->data + KS_PROTOBUF_MAGIC.size);
    ks_start_list_head(&stream->head);
    stream->protobuf = (ks_protobuf_position){.step = ENVELOPE};
    return true;
}

/* These two read one field. They set `*event` when it is something for the caller. */

static bool read_envelope_field(ks_stream *stream, ks_input *in, ks_text *bytes, ks_frame *frame,
                                ks_stream_event *event) {
    ks_protobuf_position *at = &stream->protobuf;
    ks_protobuf_tag tag;
    ks_text content, kind = ks_kept(&stream->head.kind);
    /* As a tag, the magic's first byte is invalid, so it can only start the next document. */
    if (at->has_content && bytes->size && bytes->data[0] == KS_PROTOBUF_MAGIC.data[0]) {
        at->step = MAGIC;
        return true;
    }
    const char *p = ks_protobuf_read_tag(in, bytes->data, in->end, &tag);
    if (!p) return false;
    bool is_raw = is_message(&tag, ENVELOPE_RAW);
    if (is_raw && (kind.size == 0 || at->has_content))
        return ks_reject(in, bytes->data, "the envelope's fields are out of order");
    if (is_raw && ks_is(kind, "PodList")) {
        *at = (ks_protobuf_position){.step = LIST, .list_left = tag.size};
        ks_consume(bytes, p);
        return true;
    }
    if (!take_content(in, bytes, p, &tag, &content)) return false;
    if (is_message(&tag, ENVELOPE_TYPE)) return read_type(&stream->head, in, content);
    if (!is_raw) return true;
    at->has_content = true;
    stream->loose_objects++;
    *event = KS_STREAM_LOOSE;
    return decode_pod(in, content, frame);
}

static bool read_list_field(ks_stream *stream, ks_input *in, ks_text *bytes, ks_frame *frame,
                            ks_stream_event *event) {
    ks_protobuf_position *at = &stream->protobuf;
    if (at->list_left == 0) {
        *at = (ks_protobuf_position){.step = ENVELOPE, .has_content = true};
        stream->lists++;
        *event = KS_STREAM_LIST_END;
        return true;
    }
    ks_protobuf_tag tag;
    ks_text content;
    const char *start = bytes->data, *p = ks_protobuf_read_tag(in, start, in->end, &tag);
    if (!p || !take_content(in, bytes, p, &tag, &content)) return false;
    if ((uint64_t)(bytes->data - start) > at->list_left)
        return ks_reject(in, start, "a field runs past its message's end");
    at->list_left -= (uint64_t)(bytes->data - start);
    if (is_message(&tag, LIST_METADATA)) {
        ks_list_metadata metadata = {0};
        return ks_protobuf_decode(in, content, KS_SCHEMA_LIST_METADATA, &metadata) &&
               ks_keep_list_metadata(in, start, &stream->head, &metadata);
    }
    if (is_message(&tag, LIST_ITEM)) {
        *event = KS_STREAM_ITEM;
        return decode_pod(in, content, frame);
    }
    if (tag.number <= LIST_ITEM) ks_malformed(in, start, "a list's field has the wrong wire type");
    return !in->problem;
}

ks_stream_event ks_protobuf_list_next(ks_stream *stream, ks_input *in, ks_text *bytes,
                                      ks_frame *frame) {
    ks_stream_event event = KS_STREAM_SHORT;
    while (event == KS_STREAM_SHORT) {
        int step = stream->protobuf.step;
        bool went_on = step == MAGIC      ? read_magic(stream, in, bytes)
                       : step == ENVELOPE ? read_envelope_field(stream, in, bytes, frame, &event)
                                          : read_list_field(stream, in, bytes, frame, &event);
        if (!went_on) return ks_stopped(in);
    }
    return event;
}

bool ks_protobuf_list_is_between_documents(const ks_stream *stream) {
    return stream->protobuf.step == MAGIC || stream->protobuf.has_content;
}
