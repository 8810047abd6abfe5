/* What a rollout changes, and what still serves meanwhile. */
#ifndef KS_KINDS_REVISION_H
#define KS_KINDS_REVISION_H

#include "kinds/workload.h"

/* A ReplicaSet or a ControllerRevision. */
typedef struct {
    const ks_pod_template *template;
    ks_int number;
    bool is_serving;
} ks_past;

extern const ks_schema ks_whole_template_schema;
#define KS_OWN_WHOLE_TEMPLATE(model)                                                               \
    KS_ROW(model, STRUCT, &ks_whole_template_schema, "template", 0, template, KS_LENIENT)

/* Which of two older revisions to compare with: the later of those that serve, or else of all. */
ks_past ks_better_baseline(ks_past a, ks_past b);

/* Sets the diagnosis's revisions and changes. `previous` may be zeroed. */
void ks_compare_revisions(ks_arena *arena, ks_diagnosis *d, ks_past newest, ks_past previous);

/* The same for a StatefulSet or DaemonSet, with what serves. `name` is that of its newest
 * ControllerRevision, if it says. */
void ks_compare_set(const ks_query *q, ks_diagnosis *d, ks_revision newest, ks_text name);

/* A Deployment's ReplicaSet, and how many of its pods are ready. */
ks_past ks_past_of_replica_set(const ks_object *set);
int64_t ks_ready_in_replica_set(const ks_object *set);

#endif
