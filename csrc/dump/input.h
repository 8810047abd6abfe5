/* One text, file or pipe in any of the forms that people save, as JSON or protobuf in pieces. */
#ifndef KS_DUMP_INPUT_H
#define KS_DUMP_INPUT_H

#include "decode/yaml.h"
#include "dump/log_filter.h"
#include "dump/transcript.h"
#include "dump/unpack.h"

typedef struct {
    ks_stage stage;
    ks_yaml_converter *converter;
    const char *advice;
    bool is_blank, has_given, is_within_line;
    bool has_only_comments; /* and that is its problem */
} ks_yaml_stage;

/* Start it zeroed, and make `last` from `origin`. It has those of the other stages that its first
 * piece calls for, in this order. */
typedef struct {
    const char *advice;        /* on what to give instead; NULL says how to save a dump */
    ks_log_sections *sections; /* that keep its logs, or NULL */
    bool refuses_gzip;
    ks_stage *last;
    ks_origin origin;
    ks_gzip gzip;
    ks_utf16 utf16;
    ks_transcript transcript;
    ks_log_filter logs;
    ks_yaml_stage yaml;
} ks_dump_input;

/* Undoes what saving did: gzip, UTF-16, and a terminal's lines around it. False if that fails
 * within the first piece, and then it gives nothing but the problem. */
bool ks_unwrap_input(ks_dump_input *input);

/* After that, removes logs, converts YAML, and refuses what is not a dump. */
void ks_convert_input(ks_dump_input *input);

/* Leaves it zeroed. */
void ks_close_input(ks_dump_input *input);

#endif
