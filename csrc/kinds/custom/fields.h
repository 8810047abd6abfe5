/* A custom resource's own fields: its whole status, and the little of its spec that rules read. */
#ifndef KS_KINDS_CUSTOM_FIELDS_H
#define KS_KINDS_CUSTOM_FIELDS_H

#include "model/object.h"
#include "model/value.h"

typedef struct {
    ks_text workload_generation, rebalance_template;
    ks_int replicas;
    bool suspend, paused;
    ks_text type, mode, desired_state;
    ks_text workload_kind, workload_name, target_revision, refresh_policy, refresh_interval;
    bool is_target_immutable;
    ks_value for_provider, parent_refs, status;

    bool is_named_like_a_run;
    size_t first_row; /* no earlier row of the known kinds is about it */
} ks_custom;

static inline const ks_custom *ks_custom_fields(const ks_object *object) { return object->own; }

static inline bool ks_is_blank(const ks_object *object) {
    return ks_custom_fields(object)->status.type == KS_NOTHING;
}

#endif
