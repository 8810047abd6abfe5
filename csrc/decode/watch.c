/* Frames a watch: JSON events one after another, or protobuf events behind their lengths. */
#include "base/limits.h"
#include "decode/framing.h"
#include "decode/json.h"
#include "decode/json_token.h"
#include "decode/protobuf.h"

enum { LENGTH_SIZE = 4 };

static bool take_json_event(ks_stream *stream, ks_input *in, ks_text *bytes,
                            ks_watch_event *event) {
    const char *start = ks_json_token(bytes->data, in->end);
    ks_consume(bytes, start ? start : in->end);
    if (start && *start != '{') ks_malformed(in, start, "expected a watch event");
    const char *end = start && !in->problem ? ks_measure_json(&stream->json, in, start) : NULL;
    if (!end) return false;
    ks_consume(bytes, end);
    return ks_json_decode_whole(in, ks_text_between(start, end), KS_SCHEMA_WATCH_EVENT, event);
}

static bool take_protobuf_event(ks_input *in, ks_text *bytes, ks_watch_event *event) {
    if (bytes->size < LENGTH_SIZE) return false;
    ks_text message = {bytes->data + LENGTH_SIZE, 0};
    for (int i = 0; i < LENGTH_SIZE; i++)
        message.size = message.size << 8 | (uint8_t)bytes->data[i];
    if (message.size > KS_MAX_OBJECT_SIZE) ks_malformed(in, bytes->data, KS_OBJECT_TOO_LARGE);
    if (in->problem || message.size > bytes->size - LENGTH_SIZE) return false;
    ks_consume(bytes, message.data + message.size);
    return ks_protobuf_decode(in, message, KS_SCHEMA_WATCH_EVENT, event);
}

/* The frame's bytes become those within the envelope, as they are in a list. */
static bool decode_protobuf_pod(ks_input *in, ks_frame *frame) {
    ks_text bytes = frame->bytes;
    ks_object *pod = &frame->object;
    ks_envelope envelope;
    if (!ks_protobuf_unwrap(in, bytes, &envelope)) return false;
    if (!ks_is(envelope.type.kind, "Pod"))
        return ks_reject(in, bytes.data,
                         "protobuf is read only for pods, and this is another kind");
    pod->kind = envelope.type.kind;
    pod->api_version = envelope.type.api_version;
    frame->bytes = envelope.raw;
    return ks_protobuf_decode(in, envelope.raw, KS_SCHEMA_OBJECT, pod);
}

ks_stream_event ks_watch_next(ks_stream *stream, ks_input *in, ks_text *bytes, ks_frame *frame) {
    const char *start = bytes->data;
    bool is_json = stream->format == KS_FORMAT_JSON;
    ks_watch_event event = {0};
    if (!(is_json ? take_json_event(stream, in, bytes, &event)
                  : take_protobuf_event(in, bytes, &event))) {
        return ks_stopped(in);
    }
    if (event.type.size == 0 || event.object.size == 0) {
        return ks_refuse(in, start, "a watch event lacks its type or its object");
    }
    if (event.object.size > KS_MAX_OBJECT_SIZE) return ks_refuse(in, start, KS_OBJECT_TOO_LARGE);
    frame->change = event.type;
    frame->bytes = event.object;
    if (ks_is(event.type, "ERROR")) {
        if (ks_decode_status(in, event.object, &frame->status)) return KS_STREAM_STATUS;
        return ks_refuse(in, start, "an ERROR event holds no Status");
    }
    frame->object = (ks_object){0};
    bool decoded = is_json
                       ? ks_json_decode_whole(in, event.object, KS_SCHEMA_OBJECT, &frame->object)
                       : decode_protobuf_pod(in, frame);
    return decoded ? KS_STREAM_ITEM : KS_STREAM_MALFORMED;
}
