/* A manifest as the body of a request. */
#ifndef KS_API_BODY_H
#define KS_API_BODY_H

#include "decode/input.h"

/* The object that opens at `brace`, as kubectl would send it: the last of a repeated key, whole
 * numbers without a fraction or exponent, and only the escapes that the server's YAML reader knows.
 * It leaves out `metadata.managedFields`, which the server refuses. All of it is checked. */
const char *ks_write_body(ks_input *in, const char *brace, ks_text *body);

/* YAML from its first content on, since the server reads only the first document, even if empty. */
ks_text ks_from_first_content(ks_text yaml);

#endif
