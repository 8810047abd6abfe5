/* Splits bytes that arrive in pieces into objects: the items of lists, or the events of a watch.
 * It keeps no bytes. The caller offers again whatever was not yet consumed, with more behind it,
 * and no byte is scanned more than a few times however the pieces fall. */
#ifndef KS_DECODE_STREAM_H
#define KS_DECODE_STREAM_H

#include "decode/input.h"

typedef enum { KS_FORMAT_UNKNOWN, KS_FORMAT_JSON, KS_FORMAT_PROTOBUF } ks_format_id;

/* A list's own fields outlive the bytes that they came in. */
typedef struct {
    char data[4096];
    size_t size;
} ks_kept_text;

typedef struct {
    ks_kept_text kind, api_version, resource_version, next_page;
    ks_int remaining;
} ks_list_head;

/* Offsets count from the first byte that is not consumed. */
typedef struct {
    int step, member;
    bool is_list, is_bare_array, has_items;
    size_t cursor, metadata_at, metadata_size;
    bool is_measuring; /* the value at `cursor` is known to be incomplete, as far as `skip` says */
    ks_skip skip;
} ks_json_position;

typedef struct {
    int step;
    bool has_content;
    uint64_t list_left;
} ks_protobuf_position;

/* Start it zeroed, with `is_watch` as needed. */
typedef struct {
    bool is_watch;
    ks_format_id format;
    uint64_t consumed;
    size_t lists, loose_objects; /* the documents that have ended */
    ks_json_position json;
    ks_protobuf_position protobuf;
    ks_list_head head; /* of the current or last list; JSON may give it after the items */
} ks_stream;

/* Makes it as new, for another input that is no watch. */
void ks_restart_stream(ks_stream *stream);

typedef enum {
    KS_STREAM_ITEM,     /* an object in a list, an array or a watch event */
    KS_STREAM_LOOSE,    /* an object that is a document by itself */
    KS_STREAM_LIST_END, /* `head` is now complete */
    KS_STREAM_STATUS,   /* a watch's ERROR event */
    KS_STREAM_SHORT,
    KS_STREAM_MALFORMED,
} ks_stream_event;

typedef struct {
    ks_object object;
    ks_text bytes;  /* the object as it came */
    ks_text change; /* in a watch: ADDED, MODIFIED and so on */
    ks_api_status status;
} ks_frame;

/* Reads on in `*bytes`, and moves its start past what is consumed. */
ks_stream_event ks_stream_next(ks_stream *stream, ks_input *in, ks_text *bytes, ks_frame *frame);

/* Whether the input may end here, with `unconsumed` left over. If not, `in` has the problem. */
bool ks_stream_may_end(ks_stream *stream, ks_input *in, ks_text unconsumed);

/* Decodes the API's Status from a whole response in either format. */
bool ks_decode_status(ks_input *in, ks_text bytes, ks_api_status *status);

static inline ks_text ks_kept(const ks_kept_text *kept) {
    return (ks_text){kept->data, kept->size};
}

#endif
