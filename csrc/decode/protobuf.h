/* Kubernetes' protobuf to model. Whatever the projection lacks is stepped over. */
#ifndef KS_DECODE_PROTOBUF_H
#define KS_DECODE_PROTOBUF_H

#include "decode/input.h"

#define KS_PROTOBUF_MAGIC ((ks_text){"k8s", 4})

enum { KS_WIRE_VARINT = 0, KS_WIRE_64_BITS = 1, KS_WIRE_BYTES = 2, KS_WIRE_32_BITS = 5 };

/* What precedes a field's content. `size` bytes follow it; a varint has none, and a `value`. */
typedef struct {
    uint64_t number, value, size;
    int wire_type;
} ks_protobuf_tag;

const char *ks_protobuf_read_tag(ks_input *in, const char *p, const char *end,
                                 ks_protobuf_tag *tag);

/* Fills a zeroed `model` from a whole message. */
bool ks_protobuf_decode(ks_input *in, ks_text message, ks_schema_id schema, void *model);

/* Goes over a message that has been decoded once, for its kind's own schema. It never objects. */
void ks_protobuf_decode_own(ks_input *in, ks_text message, const ks_schema *schema, void *model);

/* Opens the magic and the envelope around a whole response. */
bool ks_protobuf_unwrap(ks_input *in, ks_text bytes, ks_envelope *envelope);

#endif
