/* What is read only to say which setting is wrong. */
#ifndef KS_MODEL_SETTINGS_H
#define KS_MODEL_SETTINGS_H

#include "model/object.h"
#include "model/value.h"

/* A field to look at. Its path starts below a `spec`, and names list items by their names. */
typedef struct {
    ks_text path, value, message;
} ks_setting;

typedef struct {
    ks_text key, relation;
    ks_texts values;
} ks_label_requirement;

typedef KS_LIST(ks_label_requirement) ks_label_requirements;

typedef struct {
    ks_label_requirements labels, fields;
} ks_node_term;

typedef struct {
    ks_text key, relation, value, effect;
} ks_toleration;

typedef struct {
    ks_text name, key;
} ks_source;

/* A variable, a volume or a part of either, and what it reads. */
typedef struct ks_consumer {
    ks_text name;
    ks_source config_map, secret;
    KS_LIST(struct ks_consumer) parts;
} ks_consumer;

typedef KS_LIST(ks_consumer) ks_consumers;

typedef struct {
    bool is_non_root;
    ks_int user;
} ks_security;

typedef struct {
    ks_text name;
    ks_texts command, args;
    ks_consumers env, env_from;
    ks_security security;
} ks_container_settings;

/* A pod's own fields. One that is ready or has succeeded has none, so it costs nothing. */
typedef struct {
    KS_LIST(ks_container_settings) containers, init_containers;
    ks_consumers volumes;
    ks_map node_selector;
    KS_LIST(ks_node_term) node_terms; /* of its required affinity */
    KS_LIST(ks_toleration) tolerations;
    ks_security security;
} ks_pod_settings;

static inline const ks_pod_settings *ks_settings_of(const ks_object *pod) {
    static const ks_pod_settings none = {0};
    return pod->own ? pod->own : &none;
}

/* Whether a command has a shell run a script that is written in the spec. */
static inline bool ks_runs_script(ks_texts command) {
    return command.count >= 2 && ks_ends_with(command.items[0], "sh") &&
           ks_is_among(command.items[1], "-c -ec -exc");
}

/* Such as "initContainers[migrate]". */
static inline ks_text ks_container_path(ks_arena *arena, const ks_object *pod, ks_text name) {
    bool is_init = false;
    KS_EACH(ks_container, c, pod->spec.init_containers) is_init |= ks_same(c->name, name);
    return ks_format(arena, is_init ? "initContainers[%t]" : "containers[%t]", name);
}

typedef struct {
    ks_map labels;
    ks_deferred annotations, spec;
} ks_pod_template;

#endif
