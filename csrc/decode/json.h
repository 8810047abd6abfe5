/* JSON to model. Whatever the projection lacks is skipped, not parsed. */
#ifndef KS_DECODE_JSON_H
#define KS_DECODE_JSON_H

#include "decode/input.h"

/* Fills a zeroed `model` from the object that opens at `brace`. */
const char *ks_json_decode(ks_input *in, const char *brace, ks_schema_id schema, void *model);

/* The same for a text that must hold one object and nothing else. */
bool ks_json_decode_whole(ks_input *in, ks_text text, ks_schema_id schema, void *model);

/* Goes over an object that has been decoded once, for the fields of its kind's own schema. */
void ks_json_decode_own(ks_input *in, ks_text text, const ks_schema *schema, void *model);

/* For JSON that an object holds as a string. What is malformed is nothing. */
ks_value ks_json_value(ks_arena *arena, ks_text text);

ks_value ks_parse_deferred(ks_arena *arena, const ks_deferred *json);

#endif
