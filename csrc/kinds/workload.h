/* What the kinds that keep pods running share. */
#ifndef KS_KINDS_WORKLOAD_H
#define KS_KINDS_WORKLOAD_H

#include "explain/min_ready.h"
#include "kinds/kind.h"
#include "kinds/pod_settings.h"

typedef struct {
    ks_map labels;
    ks_label_requirements requirements;
    ks_map template_labels;
} ks_label_selector;

/* It has to be the first member of the kind's struct. */
/* clang-format off */
#define KS_OWN_SELECTOR(model)                                                                     \
    KS_OWN_OBJECT("selector", KS_LENIENT,                                                          \
        KS_OWN_OPTIONAL(model, MAP, "matchLabels", selector.labels),                               \
        KS_OWN_LIST(model, ks_requirement_schema, "matchExpressions", selector.requirements, KS_LENIENT))

/* clang-format on */

/* The same struct has the labels of its pod template. */
extern const ks_schema ks_template_schema, ks_template_metadata_schema;
#define KS_OWN_TEMPLATE KS_OWN_PART("template", KS_LENIENT, ks_template_schema)

ks_map ks_template_labels_of(const ks_object *workload);

/* The same for a kind whose selector is only a map. */
#define KS_OWN_LABELS(model) KS_OWN_OPTIONAL(model, MAP, "selector", selector.labels)

/* That selector, as the API takes it. A malformed term is left out, which only selects more. */
ks_text ks_selector_of(ks_arena *arena, const ks_object *workload);

/* Counters that must reach what is wanted. The first that does not decides. */
typedef struct {
    ks_arena *arena;
    bool has_shortfall;
    ks_verdict verdict;
} ks_checklist;

void ks_require(ks_checklist *list, bool holds, const char *reason, const char *message);
void ks_require_count(ks_checklist *list, ks_int count, int64_t wanted, const char *reason,
                      const char *label);
void ks_require_no_extra(ks_checklist *list, ks_int replicas, int64_t wanted);

/* If all was met, it is Current with a message that holds the count. */
ks_verdict ks_conclude(const ks_checklist *list, const char *pattern, ks_int count);

/* Adds the warning NoPodsWanted if `spec.replicas` is zero. */
void ks_warn_if_scaled_to_zero(ks_context *context, ks_int replicas, ks_verdict *verdict);

ks_objects ks_unfinished_pods_of(const ks_query *q, const ks_object *owner);

/* Only its hash, for a set that does not say which revision it is heading for. */
ks_revision ks_revision_of_newest_pod(const ks_query *q, const ks_object *owner);

/* The same, once they have been sorted. */
ks_objects ks_sorted_pods_of(const ks_query *q, const ks_object *owner);

/* Adds the warning OldRevision if fewer pods are updated than exist. */
void ks_warn_of_old_pods(ks_context *context, ks_int updated, ks_int pods, ks_verdict *verdict);

/* When pods are lacking because nodes reject or evict each new one. */
bool ks_blame_rejection(const ks_query *q, ks_diagnosis *d, const ks_object *owner, int64_t wanted,
                        ks_revision newest);

/* For a StatefulSet or DaemonSet: a refusal, then pods of the newest revision, then older ones. */
bool ks_blame_set(const ks_query *q, ks_diagnosis *d, int64_t wanted, ks_revision newest);

/* A Deployment is explained by one of its ReplicaSets. */
bool ks_blame_replica_set(const ks_query *q, ks_diagnosis *d, const ks_object *set);

#endif
