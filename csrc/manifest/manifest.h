/* Which live object a manifest means. */
#ifndef KS_MANIFEST_MANIFEST_H
#define KS_MANIFEST_MANIFEST_H

#include "decode/input.h"

/* The fields of a kubestatus.Target that a manifest can give. It has a name or a prefix. */
typedef struct {
    ks_text kind, api_version, namespace, name, uid;
    ks_int generation;
    ks_map *images; /* NULL if it names none */
    bool keep;      /* Helm is told not to delete it */

    /* For a release's hooks and objects alone. */
    ks_text selector;     /* if it has no name; empty selects all of the kind */
    ks_text prefix;       /* its generateName */
    ks_int created_since; /* an older object is not the one that is meant */
    ks_text key;          /* tells it from the release's others, in any revision */
    bool is_hook, expires;
} ks_object_target;

typedef KS_LIST(ks_object_target) ks_object_targets;

/* Fill a zeroed one by the schema, give it the decoder's flaws, and then make its target. */
typedef struct {
    ks_object_target target;
    ks_text hook; /* Helm's annotation; its `data` is NULL if there is none */
    ks_text resource_policy;
    ks_deferred spec;
    ks_flaws flaws;
    bool has_ttl;
} ks_manifest_fields;

extern const ks_schema ks_manifest_schema;

ks_manifest_fields ks_decode_manifest(ks_input in, ks_text json);

/* Completes `target` and `has_ttl`, or else returns why it cannot. */
ks_text ks_make_target(ks_arena *arena, ks_manifest_fields *manifest, bool may_be_generated);

/* Whether an object that the target's name or selector has found is one that it means. */
bool ks_target_means(const ks_object_target *target, const ks_object *object);

/* Why a name cannot be a segment of a path, if it cannot. Escaping is not enough: the server
 * decodes %2F, and takes an empty name for the list. */
ks_text ks_check_name(ks_arena *arena, const char *what, ks_text name);

#endif
