/* The status rules of the built-in kinds. status.c runs them after the checks that all share. */
#ifndef KS_RULES_KINDS_H
#define KS_RULES_KINDS_H

#include "rules/status.h"

typedef ks_verdict ks_kind_rule(ks_context *context, const ks_object *object, ks_rule_set rules);

ks_kind_rule ks_judge_pod, ks_judge_job;
ks_kind_rule ks_judge_deployment, ks_judge_replica_set, ks_judge_stateful_set, ks_judge_daemon_set;
ks_kind_rule ks_judge_service, ks_judge_claim, ks_judge_definition;

/* The verdict on a pod whose containers exited 0 because they were told to stop. */
ks_verdict ks_stopped_pod(void);

/* The first Complete=True or Failed=True, or NULL while the Job is unfinished. */
const ks_condition *ks_job_outcome(const ks_object *job);

/* FailureTarget=True, which comes first and while pods still run; else Failed=True; else NULL. */
const ks_condition *ks_job_failure(const ks_object *job);

/* The condition that says that the progress deadline has passed, or NULL. */
const ks_condition *ks_missed_deadline(const ks_object *deployment);

/* A Deployment's verdict with that condition left aside. */
ks_verdict ks_judge_rollout(ks_context *context, const ks_object *deployment);

static inline int64_t ks_wanted_replicas(const ks_object *object) {
    return ks_or(object->spec.replicas, 1);
}

#endif
