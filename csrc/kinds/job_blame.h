/* Why a Job is not done, and which of its pods is the reason. */
#ifndef KS_KINDS_JOB_BLAME_H
#define KS_KINDS_JOB_BLAME_H

#include "kinds/kind.h"

ks_blame_rule ks_blame_job;

/* As ks_blame_pods, for what runs to an end: a ready pod is awaited too. */
bool ks_blame_running(const ks_query *q, ks_diagnosis *d, const ks_object *run);

/* The one of the Job's pods that is the likeliest reason for its failure. */
ks_finding ks_last_to_fail(const ks_query *q, const ks_object *job, ks_objects pods);

/* The one that used up the time of a Job that passed its deadline, by the pods alone. */
ks_finding ks_pod_behind_deadline(const ks_query *q, const ks_object *job, ks_objects pods);

/* A stand-in for each pod that the Job's events name, and that is not among `pods`. It has a uid
 * if it left a warning or was stopped. */
ks_objects ks_former_pods(const ks_query *q, const ks_object *job, ks_objects pods);

/* The likeliest for any other run, all of whose pods that count have ended. */
ks_finding ks_last_failed_pod(const ks_query *q, ks_objects pods);

/* Fails a pod that succeeded in a Job that has failed, unless a failed pod is there to say why. */
void ks_blame_job_of_pod(const ks_query *q, ks_diagnosis *d, const ks_object *job);

#endif
