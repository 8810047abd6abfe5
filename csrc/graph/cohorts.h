/* An owner counts its pods in cohorts of those that its rules treat alike, so that a change to one
 * pod costs the same however many others there are. */
#ifndef KS_GRAPH_COHORTS_H
#define KS_GRAPH_COHORTS_H

#include "model/pod_revision.h"

/* What the pods of a cohort have in common. */
typedef struct {
    uint8_t group, cause;
    bool is_unfinished, is_ready, is_deleting;
    ks_revision revision;
} ks_traits;

typedef struct ks_cohort {
    struct ks_cohort *next;
    ks_traits traits;
    size_t count;
    const ks_object *newest; /* NULL from when it leaves until the next is looked for */
} ks_cohort;

/* With no group and no cause, which take an examination. */
ks_traits ks_traits_of(const ks_object *pod);

/* Counts a pod in the one of a list that has its traits. Returns NULL when memory runs out. */
ks_cohort *ks_join_cohort(ks_cohort **list, const ks_object *pod, ks_traits traits);
void ks_leave_cohort(ks_cohort **list, ks_cohort *cohort, const ks_object *pod);

void ks_free_cohorts(ks_cohort *list);

#endif
