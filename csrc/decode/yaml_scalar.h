/* What a plain YAML scalar means. */
#ifndef KS_DECODE_YAML_SCALAR_H
#define KS_DECODE_YAML_SCALAR_H

#include "base/text.h"

/* The most by which a scalar's JSON, with its NUL, can be longer than the scalar. */
enum { KS_YAML_SCALAR_GROWTH = 24 };

/* Writes the JSON of a null, a boolean or a number, and returns its size; 0 if the scalar is text.
 * Booleans are YAML 1.1's. Numbers are JSON's or, with `as_kubectl`, also 0644, 0x1f, 1_000, +1 and
 * .5. One that is not finite, such as the hash 12e45678, is text. */
size_t ks_yaml_scalar_to_json(ks_text scalar, bool as_kubectl, char *json);

#endif
