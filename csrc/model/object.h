/* What all objects share, and the fields of pods, which are too many to decode twice.
 * Any other kind has a struct of its own. Names follow Kubernetes; fields.c maps them. */
#ifndef KS_MODEL_OBJECT_H
#define KS_MODEL_OBJECT_H

#include "base/format.h"
#include "base/integer.h"

/* Fields are grouped by the rules that read them. A decoder skips the groups that its caller will
 * not read, and a wrong type is an error only in a group that is read: a custom resource may put
 * anything in `status.phase`. */
typedef enum {
    KS_POD = 1 << 0,
    KS_EVENT = 1 << 1,
    KS_RULED = 1 << 2,   /* any other built-in kind */
    KS_UNRULED = 1 << 3, /* a custom one */
    KS_ANY_KIND = (1 << 4) - 1,

    KS_LABELS = 1 << 4,
    KS_LENIENT = 1 << 5, /* reads what it can and never objects */

    /* The four steps at which kstatus objects to a type. At three, a null is a wrong type. */
    KS_KSTATUS_DELETION = 1 << 6,
    KS_KSTATUS_GENERATION = 1 << 7,
    KS_KSTATUS_OBSERVED = 1 << 8,
    KS_KSTATUS_CONDITIONS = 1 << 9,
    KS_REFUSES_NULL = KS_KSTATUS_DELETION | KS_KSTATUS_GENERATION | KS_KSTATUS_OBSERVED,

    KS_LENIENT_POD = 1 << 10, /* as lenient, but a pod's summary needs it too */

    KS_EVERYONE = (1 << 11) - 1,
} ks_field_group;

typedef uint32_t ks_field_groups;

/* A field with a value of the wrong type. */
typedef struct {
    ks_text message;
    ks_field_groups groups;
} ks_flaw;

typedef KS_LIST(ks_flaw) ks_flaws;

typedef struct {
    ks_text key, value;
} ks_pair;

typedef KS_LIST(ks_pair) ks_map;

typedef struct {
    ks_text api_version, kind, name, uid;
    bool controller;
} ks_owner;

typedef struct {
    ks_text revision, template_generation, completion_index, mirror_of;
} ks_annotations;

typedef struct {
    ks_text name, namespace, uid, resource_version;
    ks_int generation, created;
    ks_int deletion, deletion_grace; /* when it is due to go, which includes the grace */
    ks_texts finalizers;
    ks_map labels;
    ks_annotations *annotations;
    KS_LIST(ks_owner) owners;
} ks_metadata;

typedef struct {
    ks_map limits, requests;
} ks_resources;

typedef KS_LIST(ks_int) ks_ints;

typedef struct {
    ks_text relation;
    ks_ints values;
} ks_exit_codes;

typedef struct {
    ks_text action;
    ks_exit_codes exit_codes;
} ks_restart_rule;

/* An object of which only the presence matters. */
typedef struct {
    char unread;
} ks_opaque;

typedef struct {
    ks_opaque *post_start;
} ks_lifecycle;

/* What any of a probe's handlers does. For gRPC, `host` is the service. */
typedef struct {
    ks_text port, host, path, scheme;
    ks_map headers;
    ks_texts command;
} ks_action;

typedef struct {
    ks_action *exec, *http, *tcp, *grpc;
} ks_handler;

typedef struct {
    ks_handler handler;
    ks_int initial_delay, timeout, period, failure_threshold;
} ks_container_probe;

typedef struct {
    ks_text name, number, protocol;
} ks_port;

typedef struct {
    ks_text name, image, restart_policy;
    KS_LIST(ks_port) ports;
    KS_LIST(ks_restart_rule) restart_rules;
    ks_resources resources;
    ks_container_probe *liveness_probe, *readiness_probe, *startup_probe;
    ks_lifecycle lifecycle;
} ks_container;

typedef KS_LIST(ks_container) ks_containers;

typedef struct {
    ks_text name;
} ks_named;

typedef struct {
    ks_named *claim;
    ks_opaque *ephemeral;
} ks_volume_source;

typedef struct {
    ks_text name;
    ks_volume_source source;
} ks_volume;

typedef struct {
    ks_text name, template_name;
} ks_device_claim;

typedef struct {
    ks_containers containers, init_containers;
    ks_text restart_policy, node_name, scheduler_name;
    KS_LIST(ks_volume) volumes;
    KS_LIST(ks_named) readiness_gates;
    KS_LIST(ks_device_claim) device_claims;
    ks_int active_deadline;
    ks_resources *resources;
} ks_spec;

typedef struct {
    ks_text type, status, reason, message;
    ks_int changed, updated, observed_generation, heartbeat;
} ks_condition;

typedef struct {
    ks_text reason, message;
} ks_waiting;

typedef struct {
    ks_int started;
} ks_running;

typedef struct {
    ks_text reason, message;
    ks_int exit_code, signal, started, finished;
} ks_terminated;

/* The API server accepts several of these at once. */
typedef struct {
    ks_waiting *waiting;
    ks_running *running;
    ks_terminated *terminated;
} ks_state;

typedef struct {
    ks_text name;
    ks_state state, last_state;
    ks_int restarts;
    bool ready, started;
} ks_container_status;

typedef KS_LIST(ks_container_status) ks_container_statuses;

typedef struct {
    ks_text phase, reason, message;
    KS_LIST(ks_condition) conditions;
    ks_container_statuses containers, init_containers;
    ks_int observed_generation;
    ks_text pod_ip, nominated_node;
    ks_text resize; /* before Kubernetes 1.33, which has conditions for it */
} ks_status;

typedef struct {
    ks_text kind, name, uid, field_path;
} ks_reference;

typedef struct {
    ks_int last_observed, count;
} ks_series;

/* An Event's own fields. They lie at the top level, beside `metadata`. */
typedef struct {
    ks_text type, reason;
    ks_int first_time, last_time, event_time, count;
    ks_series series;
} ks_event;

/* What is read of every object comes first, so that a pass over a store touches little of each. */
typedef struct {
    ks_text api_version, kind;
    const struct ks_kind *type; /* set once it is known, which may be after the object's end */
    void *own;                  /* the struct of that kind's schema */
    ks_flaws flaws;
    bool removed;       /* remembered, but no longer in the cluster */
    bool was_cut_short; /* such a pod exited 0, but only once it was told to stop */

    ks_metadata meta;
    ks_reference *involved; /* an Event's subject, which tells an Event that has no kind */
    ks_text message;        /* an Event's, or a Status's */
    ks_status status;
    ks_spec spec;
} ks_object;

typedef struct {
    ks_text key, value, effect;
} ks_taint;

/* A Node's own fields, which say whether a pod could fit. */
typedef struct {
    bool unschedulable;
    KS_LIST(ks_taint) taints;
    ks_map allocatable;
} ks_node_fields;

static inline bool ks_is_deleting(const ks_object *object) { return ks_has(object->meta.deletion); }

static inline ks_annotations ks_annotations_of(const ks_object *object) {
    return object->meta.annotations ? *object->meta.annotations : (ks_annotations){0};
}

typedef KS_LIST(const ks_object *) ks_objects;

static inline void ks_objects_add(ks_arena *arena, ks_objects *objects, const ks_object *object) {
    *(const ks_object **)ks_list_add(arena, objects, sizeof(const ks_object *)) = object;
}

/* The envelopes in which the API sends objects. */

typedef struct {
    ks_text resource_version, next_page;
    ks_int remaining;
} ks_list_metadata;

typedef struct {
    ks_text name;
} ks_api_details;

typedef struct {
    ks_text kind, message, reason;
    ks_int code;
    ks_list_metadata meta;
    ks_api_details details;
} ks_api_status;

typedef struct {
    ks_text type, object;
} ks_watch_event;

typedef struct {
    ks_text api_version, kind;
} ks_type;

typedef struct {
    ks_type type;
    ks_text raw;
} ks_envelope;

#endif
