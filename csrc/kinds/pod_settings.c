#include "kinds/pod_settings.h"

#include "kinds/kind.h"
#include "model/settings.h"

/* Pods also come as protobuf, so these rows have its numbers. It puts what JSON has inline in a
 * message of its own, which is a second row. */
#define ROW(model, type, name, number, member)                                                     \
    KS_ROW(model, type, NULL, name, number, member, KS_LENIENT)
#define NESTED(model, type, schema, name, number, member)                                          \
    KS_ROW(model, type, &(schema), name, number, member, KS_LENIENT)
#define PART(schema, name, number)                                                                 \
    { name, &(schema), sizeof(name) - 1, number, KS_FIELD_STRUCT, .groups = KS_LENIENT }

/* clang-format off */
const ks_schema ks_requirement_schema = KS_OWN_SCHEMA(sizeof(ks_label_requirement),
    ROW(ks_label_requirement, TEXT, "key", 1, key),
    ROW(ks_label_requirement, TEXT, "operator", 2, relation),
    ROW(ks_label_requirement, TEXTS, "values", 3, values));
static const ks_schema term = KS_OWN_SCHEMA(sizeof(ks_node_term),
    NESTED(ks_node_term, LIST, ks_requirement_schema, "matchExpressions", 1, labels),
    NESTED(ks_node_term, LIST, ks_requirement_schema, "matchFields", 2, fields));
static const ks_schema required = KS_OWN_SCHEMA(0,
    NESTED(ks_pod_settings, LIST, term, "nodeSelectorTerms", 1, node_terms));
static const ks_schema node_affinity = KS_OWN_SCHEMA(0,
    PART(required, "requiredDuringSchedulingIgnoredDuringExecution", 1));
static const ks_schema affinity = KS_OWN_SCHEMA(0, PART(node_affinity, "nodeAffinity", 1));
static const ks_schema toleration = KS_OWN_SCHEMA(sizeof(ks_toleration),
    ROW(ks_toleration, TEXT, "key", 1, key),
    ROW(ks_toleration, TEXT, "operator", 2, relation),
    ROW(ks_toleration, TEXT, "value", 3, value),
    ROW(ks_toleration, TEXT, "effect", 4, effect));

static const ks_schema local_name = KS_OWN_SCHEMA(0, ROW(ks_source, TEXT, "name", 1, name));
static const ks_schema source = KS_OWN_SCHEMA(sizeof(ks_source),
    PART(local_name, "localObjectReference", 1),
    ROW(ks_source, TEXT, "name", 0, name));
static const ks_schema source_key = KS_OWN_SCHEMA(sizeof(ks_source),
    PART(local_name, "localObjectReference", 1),
    ROW(ks_source, TEXT, "name", 0, name),
    ROW(ks_source, TEXT, "key", 2, key));
static const ks_schema value_from = KS_OWN_SCHEMA(0,
    NESTED(ks_consumer, STRUCT, source_key, "configMapKeyRef", 3, config_map),
    NESTED(ks_consumer, STRUCT, source_key, "secretKeyRef", 4, secret));
static const ks_schema env = KS_OWN_SCHEMA(sizeof(ks_consumer),
    ROW(ks_consumer, TEXT, "name", 1, name),
    PART(value_from, "valueFrom", 3));
static const ks_schema env_from = KS_OWN_SCHEMA(sizeof(ks_consumer),
    NESTED(ks_consumer, STRUCT, source, "configMapRef", 2, config_map),
    NESTED(ks_consumer, STRUCT, source, "secretRef", 3, secret));

static const ks_schema projection = KS_OWN_SCHEMA(sizeof(ks_consumer),
    NESTED(ks_consumer, STRUCT, source, "secret", 1, secret),
    NESTED(ks_consumer, STRUCT, source, "configMap", 3, config_map));
static const ks_schema projected = KS_OWN_SCHEMA(0,
    NESTED(ks_consumer, LIST, projection, "sources", 1, parts));
static const ks_schema secret_volume = KS_OWN_SCHEMA(sizeof(ks_source),
    ROW(ks_source, TEXT, "secretName", 1, name));
static const ks_schema volume_source = KS_OWN_SCHEMA(0,
    NESTED(ks_consumer, STRUCT, secret_volume, "secret", 6, secret),
    NESTED(ks_consumer, STRUCT, source, "configMap", 19, config_map),
    PART(projected, "projected", 26));
static const ks_schema volume = KS_OWN_SCHEMA(sizeof(ks_consumer),
    ROW(ks_consumer, TEXT, "name", 1, name),
    PART(volume_source, "volumeSource", 2),
    NESTED(ks_consumer, STRUCT, secret_volume, "secret", 0, secret),
    NESTED(ks_consumer, STRUCT, source, "configMap", 0, config_map),
    PART(projected, "projected", 0));

static const ks_schema container_security = KS_OWN_SCHEMA(sizeof(ks_security),
    ROW(ks_security, INTEGER, "runAsUser", 4, user),
    ROW(ks_security, BOOLEAN, "runAsNonRoot", 5, is_non_root));
static const ks_schema pod_security = KS_OWN_SCHEMA(sizeof(ks_security),
    ROW(ks_security, INTEGER, "runAsUser", 2, user),
    ROW(ks_security, BOOLEAN, "runAsNonRoot", 3, is_non_root));
static const ks_schema container = KS_OWN_SCHEMA(sizeof(ks_container_settings),
    ROW(ks_container_settings, TEXT, "name", 1, name),
    ROW(ks_container_settings, TEXTS, "command", 3, command),
    ROW(ks_container_settings, TEXTS, "args", 4, args),
    NESTED(ks_container_settings, LIST, env, "env", 7, env),
    NESTED(ks_container_settings, STRUCT, container_security, "securityContext", 15, security),
    NESTED(ks_container_settings, LIST, env_from, "envFrom", 19, env_from));
static const ks_schema spec = KS_OWN_SCHEMA(0,
    NESTED(ks_pod_settings, LIST, volume, "volumes", 1, volumes),
    NESTED(ks_pod_settings, LIST, container, "containers", 2, containers),
    ROW(ks_pod_settings, MAP, "nodeSelector", 7, node_selector),
    NESTED(ks_pod_settings, STRUCT, pod_security, "securityContext", 14, security),
    PART(affinity, "affinity", 18),
    NESTED(ks_pod_settings, LIST, container, "initContainers", 20, init_containers),
    NESTED(ks_pod_settings, LIST, toleration, "tolerations", 22, tolerations));
const ks_schema ks_pod_settings_schema = KS_OWN_SCHEMA(sizeof(ks_pod_settings),
    PART(spec, "spec", 2));
/* clang-format on */
