/* A Job's own fields, for the files that judge it, blame it and report it as a task. */
#ifndef KS_KINDS_JOB_FIELDS_H
#define KS_KINDS_JOB_FIELDS_H

#include "kinds/workload.h"

typedef struct {
    ks_label_selector selector;
    ks_int completions, parallelism;
    bool suspend;
    ks_int start_time, completion_time, active, succeeded, failed;
    ks_text completed_indexes, failed_indexes;
} ks_job;

#endif
