/* What a kind declares about itself. Each is defined in kinds/, and listed in its registry. */
#ifndef KS_MODEL_KIND_H
#define KS_MODEL_KIND_H

#include "model/fields.h"

struct ks_context;
struct ks_diagnosis;
struct ks_query;
struct ks_replicas;
struct ks_verdict;

typedef enum { KS_DEFAULT_RULES, KS_KSTATUS_RULES, KS_HELM_RULES } ks_rule_set;

/* An edge to a uid, or to any other key that both ends agree on. */
typedef struct {
    ks_text key;
    bool explains_it; /* the object helps to explain what has the key; else the reverse */
    bool is_ownership;
    bool is_witness; /* it only matters whether the key has any such object at all */
} ks_reference_edge;

typedef KS_LIST(ks_reference_edge) ks_reference_edges;

static inline void ks_add_edge(ks_arena *arena, ks_reference_edges *edges, ks_text key,
                               bool explains_it) {
    *(ks_reference_edge *)KS_ADD(arena, *edges) =
        (ks_reference_edge){key, .explains_it = explains_it};
}

/* An object as others refer to it. It may not exist. */
typedef struct {
    ks_text kind, namespace, name;
} ks_object_name;

static inline ks_text ks_key_of(ks_arena *arena, ks_object_name named) {
    return ks_format(arena, "%t/%t/%t", named.kind, named.namespace, named.name);
}

/* Finds a cause below the diagnosis's object, and says whether it did. */
typedef bool ks_blame_rule(const struct ks_query *query, struct ks_diagnosis *diagnosis);

/* Only the names are required. */
typedef struct ks_kind {
    const char *name, *api_version, *plural;
    const char *short_names; /* with spaces between */
    const char *other_group; /* that serves the same objects, or once did */
    /* Its field selectors, with spaces between: NAME[:PATH]...[=DEFAULT]. The first path that an
     * object has counts, and without any the name is the path. */
    const char *selectable;
    bool is_cluster_scoped;

    const ks_schema *schema;                    /* of `own` */
    bool (*lacks_own)(const ks_object *object); /* if some do without it */
    /* Notes there what follows from its kind and API version, and rules would ask again and again.
     */
    void (*prepare_own)(ks_arena *arena, ks_object *object);

    struct ks_verdict (*judge)(struct ks_context *context, const ks_object *object,
                               ks_rule_set rules);
    bool (*has_rule)(const ks_object *object); /* if `judge` also serves objects that have none */
    bool has_kstatus_rule;                     /* if not, `judge` is for the default rules alone */
    /* Adds to a Current verdict the warnings that the object alone gives. */
    void (*warn)(struct ks_context *context, const ks_object *object, struct ks_verdict *verdict);
    /* For a kind whose controller may not have written a status yet. */
    bool (*is_blank)(const ks_object *object);
    /* For a kind that runs to an end, which nothing undoes. */
    bool (*has_ended)(const ks_object *object);
    bool is_judged_by_outcome; /* alone: not by generations, standard conditions or deletion */
    bool is_judged_by_metadata;
    bool is_custom; /* its status may be anything, so `judge` reads its generations too */
    bool has_no_status;
    bool reports_availability;
    bool reports_last_job;
    bool takes_scripts;

    ks_blame_rule *blame;
    ks_blame_rule *verify; /* for an object that is Current: it overturns the verdict, or warns */
    /* For an object that is not done: what its rollout changes. */
    void (*compare)(const struct ks_query *query, struct ks_diagnosis *diagnosis);
    /* For one that is to blame, or is the root: which of its settings is wrong. */
    void (*find_field)(const struct ks_query *query, struct ks_diagnosis *diagnosis,
                       const ks_object *object);
    /* Of a Current object, the pods that a wait wants to see stay up. */
    ks_objects (*long_running_pods)(const struct ks_query *query);
    /* Its pods, for `min_ready`. They have been sorted, so their causes are known. */
    struct ks_replicas (*replicas)(const struct ks_query *query);
    const char *resume_hint;

    const struct ks_kind *const *owns; /* what can explain it, ending in NULL */
    bool owns_anything;
    bool replaces_at_once; /* what is being deleted, and not only what has gone */
    ks_text (*selector)(ks_arena *arena, const ks_object *object); /* that all of those match */
    void (*edges)(ks_arena *arena, const ks_object *object, ks_reference_edges *edges);
    ks_map (*selects)(const ks_object *object);    /* the labels of the pods that it routes to */
    ks_map (*pod_labels)(const ks_object *object); /* its own, or its template's */
    bool is_workload;          /* reports and caches take it unless told otherwise */
    bool is_in_all;            /* kubectl's category, as every workload is too */
    bool is_shown_if_troubled; /* by a default report, beside the workloads */
    bool is_referred_to;       /* by pods, and may be why they are in trouble */

    ks_field_group field_group; /* for pods and events */
} ks_kind;

/* Whose fields must have the right types. */
static inline ks_field_groups ks_field_groups_of(const ks_kind *kind) {
    return kind->field_group ? kind->field_group : kind->is_custom ? KS_UNRULED : KS_RULED;
}

/* Whether a custom resource may own workloads through it, though it is not fetched as one. */
static inline bool ks_may_be_intermediate(const ks_kind *kind) {
    return kind->owns && (!kind->is_workload || kind->reports_last_job);
}

/* Whether it is a built-in workload that keeps its pods running. */
static inline bool ks_is_long_running(const ks_kind *kind) {
    return kind->long_running_pods && !kind->is_custom;
}

static inline bool ks_is_pod(const ks_object *object) {
    return object->type->field_group == KS_POD;
}

static inline bool ks_is_event(const ks_object *object) {
    return object->type->field_group == KS_EVENT;
}

static inline bool ks_has_ended(const ks_object *object) {
    return object->type->has_ended && object->type->has_ended(object);
}

/* The API group: what precedes the slash of an apiVersion. */
static inline ks_text ks_group_of(ks_text api_version) { return ks_before(api_version, "/"); }

/* Whether this is a list's envelope. An AllowList resource, having a name, is not. */
static inline bool ks_is_list(const ks_object *object) {
    return ks_ends_with(object->kind, "List") && object->meta.name.size == 0;
}

static inline bool ks_is_api_status(const ks_object *object) {
    ks_text group = ks_group_of(object->api_version);
    return ks_is(object->kind, "Status") && (group.size == 0 || ks_is(group, "meta.k8s.io"));
}

/* Names the first field of the wrong type in one of the groups, if there is one. */
static inline ks_text ks_check_fields(ks_arena *arena, const ks_object *object,
                                      ks_field_groups groups) {
    KS_EACH(ks_flaw, flaw, object->flaws) {
        if (!(flaw->groups & groups)) continue;
        ks_text kind = ks_either(object->kind, ks_text_of("object"));
        const char *space = object->meta.name.size ? " " : "";
        return ks_format(arena, "%t%s%t: %t", kind, space, object->meta.name, flaw->message);
    }
    return (ks_text){0};
}

#endif
