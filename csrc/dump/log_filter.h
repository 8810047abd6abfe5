/* Removes the containers' logs that `kubectl cluster-info dump` prints among its lists. Neither
 * JSON nor kubectl's YAML can have a line that starts as their heading does. */
#ifndef KS_DUMP_LOG_FILTER_H
#define KS_DUMP_LOG_FILTER_H

#include "dump/saved_logs.h"
#include "dump/stage.h"

enum { KS_LONGEST_HEADING = 1024 };

typedef struct {
    ks_stage stage;
    ks_log_sections *sections;
    bool keeps_lines;
    bool starts_line;        /* false at first, so that a dump cannot start with a log */
    ks_text heading, ending; /* within a log, and both in `room` */
    char room[KS_LONGEST_HEADING];
} ks_log_filter;

/* Messages give places in the input as it was saved: by byte in JSON, and by line in YAML. So a log
 * leaves a space for each byte, or else its line breaks. `sections` may be NULL. */
ks_stage *ks_remove_logs(ks_log_filter *filter, ks_stage *from, bool keeps_lines,
                         ks_log_sections *sections);

#endif
