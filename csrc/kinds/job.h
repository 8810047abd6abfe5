/* A Job's own fields, for the files that judge it, blame it and report it as a task. */
#ifndef KS_KINDS_JOB_H
#define KS_KINDS_JOB_H

#include "kinds/workload.h"

typedef struct {
    ks_label_selector selector;
    ks_int completions, parallelism;
    bool suspend;
} ks_job_spec;

typedef struct {
    ks_int start_time, completion_time, active, succeeded, failed;
    ks_text completed_indexes, failed_indexes;
} ks_job_status;

typedef struct {
    ks_job_spec spec;
    ks_job_status status;
} ks_job;

/* FailureTarget=True, which comes first and while pods still run; else Failed=True; else NULL. */
const ks_condition *ks_job_failure(const ks_object *job);

ks_blame_rule ks_blame_job;

/* As ks_blame_pods, for what runs to an end: a ready pod is awaited too. */
bool ks_blame_running(const ks_inquiry *q, ks_diagnosis *d, const ks_object *run);

/* The one of the Job's pods that is the likeliest reason for its failure. */
ks_suspect ks_last_to_fail(const ks_inquiry *q, const ks_object *job, ks_objects pods);

/* The same for any other run, all of whose pods that count have ended. */
ks_suspect ks_last_failed_pod(const ks_inquiry *q, ks_objects pods);

/* What joins a controller's word that it created a pod to that pod's events, once it is gone. */
ks_text ks_created_pod(const ks_object *event);
ks_text ks_pod_name_key(ks_arena *arena, ks_text namespace, ks_text name);

#endif
