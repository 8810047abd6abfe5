/* YAML to JSON through libyaml, so that one set of readers serves both. */
#ifndef KS_DECODE_YAML_H
#define KS_DECODE_YAML_H

#include "base/buffer.h"

typedef struct {
    const char *problem; /* NULL on success. It never quotes the input, which may hold a secret. */
    size_t line, column;
} ks_yaml_result;

/* Appends one line of JSON for each document that is not empty. */
ks_yaml_result ks_yaml_to_json(ks_text yaml, ks_buffer *json);

#endif
