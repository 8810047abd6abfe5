#include "decode/stream.h"

#include "base/limits.h"
#include "decode/framing.h"
#include "decode/json.h"
#include "decode/protobuf.h"

enum { ROOM_FOR_FRAMING = 1024 };

static bool could_start(ks_text bytes, ks_text prefix) {
    return bytes.size < prefix.size && ks_starts_with(prefix, bytes);
}

static ks_format_id detect_format(const ks_stream *stream, ks_text *bytes) {
    const ks_text byte_order_mark = ks_text_of("\xEF\xBB\xBF");
    if (could_start(*bytes, KS_PROTOBUF_MAGIC) || could_start(*bytes, byte_order_mark)) {
        return KS_FORMAT_UNKNOWN;
    }
    /* A protobuf watch starts with a frame's length, whose first byte is below any of JSON's. */
    if (stream->is_watch) {
        return (uint8_t)bytes->data[0] < '\t' ? KS_FORMAT_PROTOBUF : KS_FORMAT_JSON;
    }
    if (ks_starts_with(*bytes, KS_PROTOBUF_MAGIC)) return KS_FORMAT_PROTOBUF;
    if (ks_starts_with(*bytes, byte_order_mark)) {
        ks_consume(bytes, bytes->data + byte_order_mark.size);
    }
    return KS_FORMAT_JSON;
}

static ks_stream_event next_in_format(ks_stream *stream, ks_input *in, ks_text *bytes,
                                      ks_frame *frame) {
    if (stream->format == KS_FORMAT_UNKNOWN) stream->format = detect_format(stream, bytes);
    if (stream->format == KS_FORMAT_UNKNOWN) return KS_STREAM_SHORT;
    if (stream->is_watch) return ks_watch_next(stream, in, bytes, frame);
    if (stream->format == KS_FORMAT_JSON) return ks_json_list_next(stream, in, bytes, frame);
    return ks_protobuf_list_next(stream, in, bytes, frame);
}

ks_stream_event ks_stream_next(ks_stream *stream, ks_input *in, ks_text *bytes, ks_frame *frame) {
    size_t offered = bytes->size;
    in->end = bytes->data + offered;
    frame->bytes = frame->change = (ks_text){0};
    ks_stream_event event = next_in_format(stream, in, bytes, frame);
    stream->consumed += offered - bytes->size;

    ks_flaws flaws = ks_take_flaws(&in->builder);
    if (event == KS_STREAM_ITEM || event == KS_STREAM_LOOSE) frame->object.flaws = flaws;
    if (event == KS_STREAM_SHORT && bytes->size > KS_MAX_OBJECT_SIZE + ROOM_FOR_FRAMING) {
        return ks_refuse(in, bytes->data, KS_OBJECT_TOO_LARGE);
    }
    return event;
}

bool ks_stream_may_end(ks_stream *stream, ks_input *in, ks_text unconsumed) {
    const char *end = unconsumed.data + unconsumed.size;
    bool is_between = stream->is_watch || (ks_json_list_is_between_documents(stream) &&
                                           ks_protobuf_list_is_between_documents(stream));
    if (unconsumed.size || !is_between) {
        ks_malformed(in, end, "the input is cut off");
    } else if (!stream->is_watch && stream->lists + stream->loose_objects == 0) {
        ks_malformed(in, end, "the input is empty");
    }
    return !in->problem;
}

bool ks_decode_status(ks_input *in, ks_text bytes, ks_api_status *status) {
    *status = (ks_api_status){0};
    if (!ks_starts_with(bytes, KS_PROTOBUF_MAGIC)) {
        return ks_json_decode_whole(in, bytes, KS_SCHEMA_API_STATUS, status) &&
               ks_is(status->kind, "Status");
    }
    ks_envelope envelope;
    return ks_protobuf_unwrap(in, bytes, &envelope) && ks_is(envelope.type.kind, "Status") &&
           ks_protobuf_decode(in, envelope.raw, KS_SCHEMA_API_STATUS, status);
}

/* The head is large, and only its sizes need clearing. */
void ks_restart_stream(ks_stream *stream) {
    memset(stream, 0, offsetof(ks_stream, head));
    ks_start_list_head(&stream->head);
}
