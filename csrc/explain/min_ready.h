/* The option min_ready: a workload is done once enough of its new pods are ready. */
#ifndef KS_EXPLAIN_MIN_READY_H
#define KS_EXPLAIN_MIN_READY_H

#include "explain/diagnosis.h"

/* What a kind says of its pods. */
typedef struct ks_replicas {
    int64_t wanted;       /* 0 if the usual rule is to decide */
    int64_t partition;    /* how many of those are meant to stay at an old revision */
    ks_objects pods;      /* known to be wanted, and of the newest revision */
    ks_objects held_back; /* below the partition, and of an older one */
    ks_int min_ready_seconds;
    int64_t updated, ready; /* as its controller counts them. No more of `pods` than that count */
    bool keeps_old_pods;    /* by its update strategy */
} ks_replicas;

/* Replaces the usual diagnosis if enough pods are ready, and otherwise holds it back. */
void ks_apply_min_ready(const ks_query *q, ks_diagnosis *d, ks_terms terms);

/* As many pods as are needed, those that have been up longest; or none, if there are too few. */
ks_objects ks_pods_for_min_ready(const ks_query *q, ks_terms terms);

#endif
