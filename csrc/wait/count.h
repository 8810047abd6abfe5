/* The goal that enough pods of a Job, a CronJob or a selector are in a phase. */
#ifndef KS_WAIT_COUNT_H
#define KS_WAIT_COUNT_H

#include "base/buffer.h"
#include "wait/proof.h"
#include "wait/seen.h"

typedef struct {
    ks_text phase, job, cron_job;
    ks_selector selector; /* with no name */
    int64_t wanted;
    bool has_selector; /* even an empty one */
    bool as_aws_tester;
} ks_count_terms;

typedef KS_LIST(const ks_seen *) ks_seen_list;

typedef struct ks_pod_count {
    ks_count_terms terms;
    bool is_phase_final;
    const ks_goal *guard; /* for the Job that the name means */
    bool has_begun, follows_pods;
    ks_buffer selector; /* that they are followed by */
    ks_scope *pods_scope, *jobs_scope, *cron_job_scope,
        *evictions_scope; /* once each has answered */
    ks_index pods;        /* by name and uid, those that exist or may count */
    ks_index jobs;        /* by uid, a CronJob's, pruned ones included */
    ks_index evictions;   /* by the uid of the pod */
    ks_record *cron_job;
    int64_t count;
} ks_pod_count;

/* Makes a new goal one that counts. The texts are copied, and `guard` may be NULL. */
void ks_start_count(ks_arena *arena, ks_goal *goal, ks_count_terms terms, ks_goal *guard);
void ks_count_free(ks_pod_count *count);

void ks_observe_for_count(ks_wait *wait, ks_arena *arena, ks_goal *goal,
                          const ks_goal_change *change);

void ks_advance_count(ks_wait *wait, ks_arena *arena, ks_goal *goal, ks_errands *errands);

/* Whether the count means anything yet. */
bool ks_is_count_known(const ks_pod_count *count);
bool ks_is_count_met(const ks_pod_count *count);
void ks_add_count_inputs(ks_inputs *inputs, const ks_pod_count *count);

/* The pods of a deleted Job do not count, unless it had ended. */
bool ks_has_only_orphans(const ks_pod_count *count);

/* Whether the Job or CronJob is known never to have appeared. */
bool ks_lacks_owner(const ks_wait *wait, ks_arena *arena, const ks_pod_count *count);

/* By name, the pods that count, or else those that might have. */
ks_seen_list ks_pods_of_count(ks_arena *arena, const ks_pod_count *count, bool are_counted);

/* The event that says that a pod was evicted, or NULL. */
ks_record *ks_eviction_of(const ks_pod_count *count, const ks_object *pod);

#endif
