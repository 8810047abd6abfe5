/* Frames JSON documents, one after another: lists, bare arrays and single objects.
 * A top-level object is kept whole until an `items` array shows that it is a list. */
#include "base/limits.h"
#include "decode/framing.h"
#include "decode/json.h"
#include "decode/json_token.h"
#include "model/kind.h"

/* What the next token must be. */
enum step { DOCUMENT, FIRST_KEY, KEY, COLON, VALUE, AFTER_VALUE, FIRST_ITEM, ITEM, AFTER_ITEM };

enum member { OTHER, KIND, API_VERSION, METADATA, ITEMS };

typedef struct {
    ks_stream *stream;
    ks_json_position *at;
    ks_input *in;
    ks_text *bytes;
    ks_frame *frame;
    ks_stream_event event; /* anything but SHORT is for the caller */
} framer;

/* Each step takes its token and returns where it ends, or NULL to stop. */

static const char *then(framer *f, enum step step, const char *p) {
    if (p) f->at->step = (int)step;
    return p;
}

static const char *start_document(framer *f, const char *p) {
    /* JSON documents are YAML too, and get joined in the same way. */
    ks_text dashes = ks_text_of("---"), rest = ks_text_between(p, f->in->end);
    if (ks_starts_with(rest, dashes)) return p + dashes.size;
    if (ks_starts_with(dashes, rest)) return NULL;
    if (*p != '{' && *p != '[') return ks_malformed(f->in, p, "expected an object or an array");
    *f->at = (ks_json_position){.is_list = *p == '[', .is_bare_array = *p == '['};
    ks_start_list_head(&f->stream->head);
    return then(f, *p == '[' ? FIRST_ITEM : FIRST_KEY, p + 1);
}

static const char *end_list(framer *f, const char *end) {
    ks_text kind = ks_kept(&f->stream->head.kind);
    if (kind.size && !ks_ends_with(kind, "List")) {
        return ks_malformed(f->in, end - 1, "an object has items, but its kind is not a list");
    }
    f->stream->lists++;
    f->event = KS_STREAM_LIST_END;
    return then(f, DOCUMENT, end);
}

/* Decodes the object at `start`, if it ends within `room` bytes. */
static const char *decode_within(framer *f, const char *start, size_t room) {
    const char *input_end = f->in->end;
    if ((size_t)(input_end - start) > room) f->in->end = start + room;
    f->frame->object = (ks_object){0};
    const char *end = ks_json_decode(f->in, start, KS_SCHEMA_OBJECT, &f->frame->object);
    f->in->end = input_end;
    if (end) f->frame->bytes = ks_text_between(start, end);
    return end;
}

/* Decodes an object whose brackets are known to balance at `end`. */
static bool decode_measured(framer *f, const char *start, const char *end) {
    size_t size = (size_t)(end - start);
    if (size > KS_MAX_OBJECT_SIZE) {
        ks_malformed(f->in, start, KS_OBJECT_TOO_LARGE);
    } else if (decode_within(f, start, size) != end && !f->in->problem) {
        ks_malformed(f->in, end - 1, "brackets do not match");
    }
    return !f->in->problem;
}

static const char *end_object(framer *f, const char *brace) {
    if (f->at->is_list) return end_list(f, brace + 1);
    if (!decode_measured(f, f->bytes->data, brace + 1)) return NULL;
    if (ks_is_list(&f->frame->object)) {
        return ks_malformed(f->in, brace, "the list has no items key");
    }
    f->stream->loose_objects++;
    f->event = KS_STREAM_LOOSE;
    return then(f, DOCUMENT, brace + 1);
}

static const char *read_key(framer *f, const char *p) {
    static const char *const names[] = {
        [KIND] = "kind", [API_VERSION] = "apiVersion", [METADATA] = "metadata", [ITEMS] = "items"};
    ks_text key;
    if (*p != '"') return ks_malformed(f->in, p, "expected a key in quotes");
    if (!ks_measure_json(f->at, f->in, p) || !(p = ks_json_string(f->in, p, &key))) return NULL;
    f->at->member = OTHER;
    for (int member = KIND; member <= ITEMS; member++) {
        if (ks_is(key, names[member])) f->at->member = member;
    }
    return then(f, COLON, p);
}

static bool read_list_metadata(framer *f, ks_text text) {
    ks_list_metadata metadata = {0};
    return ks_json_decode_whole(f->in, text, KS_SCHEMA_LIST_METADATA, &metadata) &&
           ks_keep_list_metadata(f->in, text.data, &f->stream->head, &metadata);
}

static const char *start_items(framer *f, const char *p) {
    if (f->at->is_list) return ks_malformed(f->in, p, "the list has two items keys");
    const char *end = *p == '[' ? p + 1 : ks_measure_json(f->at, f->in, p);
    if (end && *p != '[' && *p != 'n' && !ks_json_is_empty_object(ks_text_between(p, end))) {
        return ks_malformed(f->in, p, "items must be an array");
    }
    ks_text metadata = {f->bytes->data + f->at->metadata_at, f->at->metadata_size};
    if (!end || (metadata.size && !read_list_metadata(f, metadata))) return NULL;
    f->at->is_list = true;
    return then(f, *p == '[' ? FIRST_ITEM : AFTER_VALUE, end);
}

static const char *read_value(framer *f, const char *p) {
    ks_list_head *head = &f->stream->head;
    bool may_be_list = head->kind.size == 0 || ks_ends_with(ks_kept(&head->kind), "List");
    if (f->at->member == ITEMS && may_be_list) return start_items(f, p);

    const char *end = ks_measure_json(f->at, f->in, p);
    if (!end) return NULL;
    if ((f->at->member == KIND || f->at->member == API_VERSION) && *p == '"') {
        ks_kept_text *kept = f->at->member == KIND ? &head->kind : &head->api_version;
        ks_text text;
        if (!ks_json_string(f->in, p, &text) || !ks_keep_text(f->in, p, kept, text)) return NULL;
    } else if (f->at->member == METADATA && *p == '{') {
        f->at->metadata_at = (size_t)(p - f->bytes->data);
        f->at->metadata_size = (size_t)(end - p);
        if (f->at->is_list && !read_list_metadata(f, ks_text_between(p, end))) return NULL;
    }
    return then(f, AFTER_VALUE, end);
}

/* Most items are small and whole, and one pass decodes them. Any other is measured first, so that
 * nothing is built for one that has not all come, or is too large. */
static const char *read_item(framer *f, const char *p) {
    enum { USUAL_SIZE = 1 << 20 };
    if (*p == 'n') return then(f, AFTER_ITEM, ks_measure_json(f->at, f->in, p));
    const char *end = f->at->is_measuring ? NULL : decode_within(f, p, USUAL_SIZE);
    if (!end) {
        if (f->in->problem || !(end = ks_measure_json(f->at, f->in, p))) return NULL;
        ks_take_flaws(&f->in->builder); /* the second pass notes them again */
        if (!decode_measured(f, p, end)) return NULL;
    }
    f->event = KS_STREAM_ITEM;
    f->at->has_items = true;
    return then(f, AFTER_ITEM, end);
}

static const char *end_items(framer *f, const char *bracket) {
    return f->at->is_bare_array ? end_list(f, bracket + 1) : then(f, AFTER_VALUE, bracket + 1);
}

static const char *expect(framer *f, const char *p, char token, enum step next) {
    if (*p == token) return then(f, next, p + 1);
    return ks_malformed(
        f->in, p, token == ':' ? "expected a colon" : "expected a comma or a closing bracket");
}

static const char *take_step(framer *f, const char *p) {
    switch (f->at->step) {
    case FIRST_KEY: return *p == '}' ? end_object(f, p) : read_key(f, p);
    case KEY: return read_key(f, p);
    case COLON: return expect(f, p, ':', VALUE);
    case VALUE: return read_value(f, p);
    case AFTER_VALUE: return *p == '}' ? end_object(f, p) : expect(f, p, ',', KEY);
    case FIRST_ITEM: return *p == ']' ? end_items(f, p) : read_item(f, p);
    case ITEM: return read_item(f, p);
    case AFTER_ITEM: return *p == ']' ? end_items(f, p) : expect(f, p, ',', ITEM);
    default: return start_document(f, p);
    }
}

static void move_to(framer *f, const char *p) {
    if (f->at->is_list || f->at->step == DOCUMENT) ks_consume(f->bytes, p);
    f->at->cursor = (size_t)(p - f->bytes->data);
}

ks_stream_event ks_json_list_next(ks_stream *stream, ks_input *in, ks_text *bytes,
                                  ks_frame *frame) {
    framer f = {stream, &stream->json, in, bytes, frame, KS_STREAM_SHORT};
    while (f.event == KS_STREAM_SHORT) {
        const char *p = ks_json_token(bytes->data + f.at->cursor, in->end);
        move_to(&f, p ? p : in->end);
        if (!p || !(p = take_step(&f, p))) return ks_stopped(in);
        move_to(&f, p);
    }
    return f.event;
}

bool ks_json_list_is_between_documents(const ks_stream *stream) {
    return stream->json.step == DOCUMENT;
}
