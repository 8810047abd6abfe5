/* What stream.c shares with the framers of each format. */
#ifndef KS_DECODE_FRAMING_H
#define KS_DECODE_FRAMING_H

#include "decode/stream.h"

ks_stream_event ks_json_list_next(ks_stream *, ks_input *, ks_text *bytes, ks_frame *);
ks_stream_event ks_protobuf_list_next(ks_stream *, ks_input *, ks_text *bytes, ks_frame *);
ks_stream_event ks_watch_next(ks_stream *, ks_input *, ks_text *bytes, ks_frame *);

bool ks_json_list_is_between_documents(const ks_stream *stream);
bool ks_protobuf_list_is_between_documents(const ks_stream *stream);

/* The end of the JSON value at `p`, remembering how far it got when the value is incomplete. */
const char *ks_measure_json(ks_json_position *position, ks_input *in, const char *p);

void ks_start_list_head(ks_list_head *head);
bool ks_keep_text(ks_input *in, const char *at, ks_kept_text *kept, ks_text text);
bool ks_keep_list_metadata(ks_input *in, const char *at, ks_list_head *head,
                           const ks_list_metadata *metadata);

static inline void ks_consume(ks_text *bytes, const char *until) {
    *bytes = ks_text_between(until, bytes->data + bytes->size);
}

static inline ks_stream_event ks_stopped(const ks_input *in) {
    return in->problem ? KS_STREAM_MALFORMED : KS_STREAM_SHORT;
}

static inline ks_stream_event ks_refuse(ks_input *in, const char *at, const char *problem) {
    ks_malformed(in, at, problem);
    return KS_STREAM_MALFORMED;
}

#endif
