/* The verdict that a user is given: by a health script or the rules, with its basis and warnings.
 */
#ifndef KS_RULES_ASSESSMENT_H
#define KS_RULES_ASSESSMENT_H

#include "rules/status.h"

/* In Argo CD's terms. An empty status means that the script had nothing to say. */
typedef struct {
    ks_text status, message;
} ks_health;

/* How many of a workload's pods are enough. With 0, its usual rule decides. */
typedef struct {
    int64_t number;
    bool is_percentage;
} ks_min_ready;

/* What the caller knows and wants, besides the object. */
typedef struct {
    ks_health health;
    bool is_strict;
    bool lacks_status_subresource; /* as the cluster's discovery says */
    bool is_of_wait;               /* which must not take pods that it cannot see for granted */
    bool has_probation;            /* a new container's liveness probe must not be failing */
    ks_text unapplied;             /* how the object differs from its manifest */
    ks_warning warning;            /* one that the object itself cannot show */
    ks_min_ready min_ready;
} ks_terms;

static inline bool ks_takes_scripts(const ks_object *object) {
    return object->type->takes_scripts && !ks_is_deleting(object);
}

/* It leaves out `is_strict`, since relatives may add warnings. */
ks_verdict ks_assess(ks_context *context, const ks_object *object, ks_terms terms);

/* Holds back what is Current, if it is not as its manifest says, or is warned of and strict. */
ks_verdict ks_apply_strictness(ks_verdict verdict, ks_terms terms);

#endif
