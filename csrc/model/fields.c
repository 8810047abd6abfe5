#include "model/fields.h"

/* Each table names its struct as MODEL. A row is: JSON name, protobuf number, member, groups. */
#define NESTED(type, schema, name, number, member, groups)                                         \
    KS_ROW(MODEL, type, &ks_schemas[KS_SCHEMA_##schema], name, number, member, groups)
#define FIELD(type, ...) NESTED(type, OPAQUE, __VA_ARGS__)

enum {
    ALL = KS_EVERYONE,
    KINDS = KS_ANY_KIND,
    BUILT_IN = KS_ANY_KIND & ~KS_UNRULED,
    CONDITION = BUILT_IN | KS_KSTATUS_CONDITIONS,
    NONE = 0,
};

/* clang-format off */
/* NOLINTBEGIN(bugprone-sizeof-expression): some members are pointers, and their size is meant. */

#define MODEL ks_object
static const ks_field object[] = {
    FIELD(TEXT,                 "apiVersion",               NONE, api_version,      KINDS),
    FIELD(TEXT,                 "kind",                     NONE, kind,             KINDS),
    NESTED(STRUCT, METADATA,    "metadata",                 1,    meta,             ALL & ~KS_REFUSES_NULL),
    NESTED(STRUCT, SPEC,        "spec",                     2,    spec,             BUILT_IN | KS_LENIENT),
    NESTED(STRUCT, STATUS,      "status",                   3,    status,           CONDITION),
    /* core/v1 and events.k8s.io/v1 have different names for the same Event. */
    NESTED(OPTIONAL, REFERENCE, "involvedObject",           NONE, involved,         KS_EVENT),
    NESTED(OPTIONAL, REFERENCE, "regarding",                NONE, involved,         KS_EVENT),
    FIELD(TEXT,                 "message",                  NONE, message,          KS_EVENT),
    FIELD(TEXT,                 "note",                     NONE, message,          KS_EVENT),
};
#undef MODEL

#define MODEL ks_event
static const ks_field event[] = {
    FIELD(TEXT,            "type",                     NONE, type,       KS_EVENT),
    FIELD(TEXT,            "reason",                   NONE, reason,     KS_EVENT),
    FIELD(TIME,            "firstTimestamp",           NONE, first_time, KS_EVENT),
    FIELD(TIME,            "deprecatedFirstTimestamp", NONE, first_time, KS_EVENT),
    FIELD(TIME,            "lastTimestamp",            NONE, last_time,  KS_EVENT),
    FIELD(TIME,            "deprecatedLastTimestamp",  NONE, last_time,  KS_EVENT),
    FIELD(TIME,            "eventTime",                NONE, event_time, KS_EVENT),
    FIELD(INTEGER,         "count",                    NONE, count,      KS_LENIENT),
    FIELD(INTEGER,         "deprecatedCount",          NONE, count,      KS_LENIENT),
    NESTED(STRUCT, SERIES, "series",                   NONE, series,     KS_EVENT),
};
#undef MODEL

#define MODEL ks_metadata
static const ks_field metadata[] = {
    FIELD(TEXT,                 "name",              1,    name,             KINDS),
    FIELD(TEXT,                 "namespace",         3,    namespace,        KINDS),
    FIELD(TEXT,                 "uid",               5,    uid,              KINDS),
    FIELD(TEXT,                 "resourceVersion",   6,    resource_version, KS_LENIENT),
    FIELD(GENERATION,           "generation",        7,    generation,       KINDS | KS_KSTATUS_GENERATION),
    FIELD(TIME,                 "creationTimestamp", 8,    created,          KINDS),
    FIELD(MARK,                 "deletionTimestamp", 9,    deletion,         KINDS | KS_KSTATUS_DELETION),
    FIELD(INTEGER,              "deletionGracePeriodSeconds", 10, deletion_grace, KS_LENIENT),
    FIELD(TEXTS,                "finalizers",        14,   finalizers,       KS_LENIENT),
    FIELD(MAP,                  "labels",            11,   labels,           KS_LABELS),
    NESTED(ENTRIES, ANNOTATIONS, "annotations",      12,   annotations,      KS_LENIENT),
    NESTED(LIST, OWNER,         "ownerReferences",   13,   owners,           KINDS),
};
#undef MODEL

#define MODEL ks_annotations
static const ks_field annotations[] = {
    FIELD(TEXT, "deployment.kubernetes.io/revision",        NONE, revision,            KS_LENIENT),
    FIELD(TEXT, "deprecated.daemonset.template.generation", NONE, template_generation, KS_LENIENT),
    FIELD(TEXT, "batch.kubernetes.io/job-completion-index", NONE, completion_index,    KS_LENIENT),
    FIELD(TEXT, "kubernetes.io/config.mirror",              NONE, mirror_of,           KS_LENIENT),
};
#undef MODEL

#define MODEL ks_owner
static const ks_field owner[] = {
    FIELD(TEXT,    "apiVersion", 5, api_version, KS_LENIENT),
    FIELD(TEXT,    "kind",       1, kind,        KINDS),
    FIELD(TEXT,    "name",       3, name,        KINDS),
    FIELD(TEXT,    "uid",        4, uid,         KINDS),
    FIELD(BOOLEAN, "controller", 6, controller,  KINDS),
};
#undef MODEL

#define MODEL ks_spec
static const ks_field spec[] = {
    NESTED(LIST, CONTAINER,           "containers",              2,    containers,        KS_POD),
    NESTED(LIST, INIT_CONTAINER,      "initContainers",          20,   init_containers,   KS_POD),
    FIELD(TEXT,                       "restartPolicy",           3,    restart_policy,    KS_POD),
    FIELD(TEXT,                       "nodeName",                10,   node_name,         KS_POD),
    FIELD(TEXT,                       "schedulerName",           19,   scheduler_name,    KS_LENIENT),
    NESTED(LIST, VOLUME,              "volumes",                 1,    volumes,           KS_LENIENT),
    NESTED(LIST, READINESS_GATE,      "readinessGates",          28,   readiness_gates,   KS_LENIENT),
    NESTED(LIST, DEVICE_CLAIM,        "resourceClaims",          39,   device_claims,     KS_LENIENT),
    FIELD(INTEGER,                    "activeDeadlineSeconds",   5,    active_deadline,   KS_LENIENT),
    NESTED(OPTIONAL, RESOURCES,       "resources",               40,   resources,         KS_LENIENT),
};
#undef MODEL

/* A summary only counts regular containers, so a scan crosses each in one skip. */
#define MODEL ks_container
#define CONTAINER_DETAILS                                                                       \
    NESTED(LIST, PORT,         "ports",              6,  ports,           KS_LENIENT),          \
    NESTED(STRUCT, RESOURCES,  "resources",          8,  resources,       KS_LENIENT),          \
    NESTED(OPTIONAL, PROBE,    "livenessProbe",      10, liveness_probe,  KS_LENIENT),          \
    NESTED(OPTIONAL, PROBE,    "readinessProbe",     11, readiness_probe, KS_LENIENT),          \
    NESTED(OPTIONAL, PROBE,    "startupProbe",       22, startup_probe,   KS_LENIENT),          \
    NESTED(STRUCT, LIFECYCLE,  "lifecycle",          12, lifecycle,       KS_LENIENT),          \
    NESTED(LIST, RESTART_RULE, "restartPolicyRules", 25, restart_rules,   KS_LENIENT)
static const ks_field container[] = {
    FIELD(TEXT, "name",          1,  name,           KS_LENIENT),
    FIELD(TEXT, "image",         2,  image,          KS_LENIENT),
    FIELD(TEXT, "restartPolicy", 24, restart_policy, KS_LENIENT),
    CONTAINER_DETAILS,
};
static const ks_field init_container[] = {
    FIELD(TEXT, "name",          1,  name,           KS_POD),
    FIELD(TEXT, "image",         2,  image,          KS_LENIENT),
    FIELD(TEXT, "restartPolicy", 24, restart_policy, KS_POD),
    CONTAINER_DETAILS,
};
#undef MODEL

#define MODEL ks_restart_rule
static const ks_field restart_rule[] = {
    FIELD(TEXT,                "action",    1, action,     KS_LENIENT),
    NESTED(STRUCT, EXIT_CODES, "exitCodes", 2, exit_codes, KS_LENIENT),
};
#undef MODEL

#define MODEL ks_exit_codes
static const ks_field exit_codes[] = {
    FIELD(TEXT,     "operator", 1, relation, KS_LENIENT),
    FIELD(INTEGERS, "values",   2, values,   KS_LENIENT),
};
#undef MODEL

#define MODEL ks_lifecycle
static const ks_field lifecycle[] = {NESTED(OPTIONAL, OPAQUE, "postStart", 1, post_start, KS_LENIENT)};
#undef MODEL

#define MODEL ks_port
static const ks_field port[] = {
    FIELD(TEXT, "name",          1, name,     KS_LENIENT),
    FIELD(PORT, "containerPort", 3, number,   KS_LENIENT),
    FIELD(TEXT, "protocol",      4, protocol, KS_LENIENT),
};
#undef MODEL

/* JSON has a probe's handler inline, and protobuf has it in a message of its own. */
#define MODEL ks_container_probe
static const ks_field probe[] = {
    NESTED(OPTIONAL, EXEC,     "exec",                NONE, handler.exec,      KS_LENIENT),
    NESTED(OPTIONAL, HTTP_GET, "httpGet",             NONE, handler.http,      KS_LENIENT),
    NESTED(OPTIONAL, SOCKET,   "tcpSocket",           NONE, handler.tcp,       KS_LENIENT),
    NESTED(OPTIONAL, SOCKET,   "grpc",                NONE, handler.grpc,      KS_LENIENT),
    NESTED(STRUCT, HANDLER,    "handler",             1,    handler,           KS_LENIENT),
    FIELD(GENERATION,          "initialDelaySeconds", 2,    initial_delay,     KS_LENIENT),
    FIELD(GENERATION,          "timeoutSeconds",      3,    timeout,           KS_LENIENT),
    FIELD(GENERATION,          "periodSeconds",       4,    period,            KS_LENIENT),
    FIELD(GENERATION,          "failureThreshold",    6,    failure_threshold, KS_LENIENT),
};
#undef MODEL

#define MODEL ks_handler
static const ks_field handler[] = {
    NESTED(OPTIONAL, EXEC,     "exec",      1, exec, KS_LENIENT),
    NESTED(OPTIONAL, HTTP_GET, "httpGet",   2, http, KS_LENIENT),
    NESTED(OPTIONAL, SOCKET,   "tcpSocket", 3, tcp,  KS_LENIENT),
    NESTED(OPTIONAL, SOCKET,   "grpc",      4, grpc, KS_LENIENT),
};
#undef MODEL

#define MODEL ks_action
static const ks_field exec[] = {FIELD(TEXTS, "command", 1, command, KS_LENIENT)};
static const ks_field http_get[] = {
    FIELD(TEXT,          "path",        1, path,    KS_LENIENT),
    FIELD(PORT,          "port",        2, port,    KS_LENIENT),
    FIELD(TEXT,          "host",        3, host,    KS_LENIENT),
    FIELD(TEXT,          "scheme",      4, scheme,  KS_LENIENT),
    NESTED(LIST, HEADER, "httpHeaders", 5, headers, KS_LENIENT),
};
static const ks_field socket[] = {
    FIELD(PORT, "port",    1,    port, KS_LENIENT),
    FIELD(TEXT, "host",    2,    host, KS_LENIENT),
    FIELD(TEXT, "service", NONE, host, KS_LENIENT),
};
#undef MODEL

#define MODEL ks_pair
static const ks_field header[] = {
    FIELD(TEXT, "name",  1, key,   KS_LENIENT),
    FIELD(TEXT, "value", 2, value, KS_LENIENT),
};
#undef MODEL

#define MODEL ks_device_claim
static const ks_field device_claim[] = {
    FIELD(TEXT, "resourceClaimName",         3, name,          KS_LENIENT),
    FIELD(TEXT, "resourceClaimTemplateName", 4, template_name, KS_LENIENT),
};
#undef MODEL

/* JSON has a volume's source inline, and protobuf has it in a message of its own. */
#define MODEL ks_volume
static const ks_field volume[] = {
    FIELD(TEXT,                    "name",                  1,    name,             KS_LENIENT),
    NESTED(OPTIONAL, OPAQUE,       "ephemeral",             NONE, source.ephemeral, KS_LENIENT),
    NESTED(OPTIONAL, CLAIM_SOURCE, "persistentVolumeClaim", NONE, source.claim,     KS_LENIENT),
    NESTED(STRUCT, VOLUME_SOURCE,  "volumeSource",          2,    source,           KS_LENIENT),
};
#undef MODEL

#define MODEL ks_volume_source
static const ks_field volume_source[] = {
    NESTED(OPTIONAL, CLAIM_SOURCE, "persistentVolumeClaim", 10, claim,     KS_LENIENT),
    NESTED(OPTIONAL, OPAQUE,       "ephemeral",             29, ephemeral, KS_LENIENT),
};
#undef MODEL

#define MODEL ks_named
static const ks_field claim_source[] = {FIELD(TEXT, "claimName", 1, name, KS_LENIENT)};
static const ks_field readiness_gate[] = {FIELD(TEXT, "conditionType", 1, name, KS_LENIENT)};
#undef MODEL

#define MODEL ks_resources
static const ks_field resources[] = {
    FIELD(QUANTITIES, "limits",   1, limits,   KS_LENIENT),
    FIELD(QUANTITIES, "requests", 2, requests, KS_LENIENT),
};
#undef MODEL

#define MODEL ks_status
static const ks_field status[] = {
    FIELD(TEXT,                     "phase",                  1,    phase,               KS_POD),
    NESTED(LIST, CONDITION,         "conditions",             2,    conditions,          CONDITION),
    FIELD(TEXT,                     "message",                3,    message,             KS_POD),
    FIELD(TEXT,                     "reason",                 4,    reason,              KS_POD),
    NESTED(LIST, CONTAINER_STATUS,  "containerStatuses",      8,    containers,          KS_POD),
    NESTED(LIST, CONTAINER_STATUS,  "initContainerStatuses",  10,   init_containers,     KS_POD),
    FIELD(GENERATION,               "observedGeneration",     17,   observed_generation, KS_KSTATUS_OBSERVED | KS_LENIENT_POD),
    FIELD(TEXT,                     "resize",                 14,   resize,              KS_LENIENT_POD),
    FIELD(TEXT,                     "podIP",                  6,    pod_ip,              KS_LENIENT),
    FIELD(TEXT,                     "nominatedNodeName",      11,   nominated_node,      KS_LENIENT),
};
#undef MODEL

#define MODEL ks_condition
static const ks_field condition[] = {
    FIELD(TEXT,       "type",               1, type,                CONDITION),
    FIELD(TEXT,       "status",             2, status,              CONDITION),
    FIELD(TIME,       "lastTransitionTime", 4, changed,             BUILT_IN),
    FIELD(TIME,       "lastUpdateTime",     NONE, updated,          KS_LENIENT),
    FIELD(TIME,       "lastHeartbeatTime",  NONE, heartbeat,        KS_LENIENT),
    FIELD(TEXT,       "reason",             5, reason,              CONDITION),
    FIELD(TEXT,       "message",            6, message,             CONDITION),
    FIELD(GENERATION, "observedGeneration", 7, observed_generation, KS_LENIENT),
};
#undef MODEL

#define MODEL ks_container_status
static const ks_field container_status[] = {
    FIELD(TEXT,           "name",         1, name,       KS_POD),
    NESTED(STRUCT, STATE, "state",        2, state,      KS_POD),
    NESTED(STRUCT, STATE, "lastState",    3, last_state, KS_POD),
    FIELD(BOOLEAN,        "ready",        4, ready,      KS_POD),
    FIELD(INTEGER,        "restartCount", 5, restarts,   KS_POD),
    FIELD(BOOLEAN,        "started",      9, started,    KS_POD),
};
#undef MODEL

#define MODEL ks_state
static const ks_field state[] = {
    NESTED(OPTIONAL, WAITING,    "waiting",    1, waiting,    KS_POD),
    NESTED(OPTIONAL, RUNNING,    "running",    2, running,    KS_POD),
    NESTED(OPTIONAL, TERMINATED, "terminated", 3, terminated, KS_POD),
};
#undef MODEL

#define MODEL ks_waiting
static const ks_field waiting[] = {
    FIELD(TEXT, "reason",  1, reason,  KS_POD),
    FIELD(TEXT, "message", 2, message, KS_POD),
};
#undef MODEL

#define MODEL ks_running
static const ks_field running[] = {FIELD(TIME, "startedAt", 1, started, KS_POD)};
#undef MODEL

#define MODEL ks_terminated
static const ks_field terminated[] = {
    FIELD(INTEGER, "exitCode",   1, exit_code, KS_POD),
    FIELD(INTEGER, "signal",     2, signal,    KS_POD),
    FIELD(TEXT,    "reason",     3, reason,    KS_POD),
    FIELD(TEXT,    "message",    4, message,   KS_POD),
    FIELD(TIME,    "startedAt",  5, started,   KS_POD),
    FIELD(TIME,    "finishedAt", 6, finished,  KS_POD),
};
#undef MODEL

#define MODEL ks_reference
static const ks_field reference[] = {
    FIELD(TEXT, "kind",      NONE, kind,       KS_LENIENT),
    FIELD(TEXT, "name",      NONE, name,       KS_LENIENT),
    FIELD(TEXT, "uid",       NONE, uid,        KS_EVENT),
    FIELD(TEXT, "fieldPath", NONE, field_path, KS_EVENT),
};
#undef MODEL

#define MODEL ks_series
static const ks_field series[] = {
    FIELD(TIME,    "lastObservedTime", NONE, last_observed, KS_EVENT),
    FIELD(INTEGER, "count",            NONE, count,         KS_LENIENT),
};
#undef MODEL

#define MODEL ks_list_metadata
static const ks_field list_metadata[] = {
    FIELD(TEXT,    "resourceVersion",    2, resource_version, KINDS),
    FIELD(TEXT,    "continue",           3, next_page,        KINDS),
    FIELD(INTEGER, "remainingItemCount", 4, remaining,        KINDS),
};
#undef MODEL

#define MODEL ks_api_status
static const ks_field api_status[] = {
    FIELD(TEXT,                   "kind",     NONE, kind,    KINDS),
    NESTED(STRUCT, LIST_METADATA, "metadata", 1,    meta,    KINDS),
    FIELD(TEXT,                   "message",  3,    message, KINDS),
    FIELD(TEXT,                   "reason",   4,    reason,  KINDS),
    NESTED(STRUCT, API_DETAILS,   "details",  5,    details, KINDS),
    FIELD(INTEGER,                "code",     6,    code,    KINDS),
};
#undef MODEL

#define MODEL ks_api_details
static const ks_field api_details[] = {FIELD(TEXT, "name", 1, name, KINDS)};
#undef MODEL

#define MODEL ks_watch_event
static const ks_field watch_event[] = {
    FIELD(TEXT, "type",   1, type,   KINDS),
    FIELD(RAW,  "object", 2, object, KINDS),
};
#undef MODEL

#define MODEL ks_envelope
static const ks_field envelope[] = {
    NESTED(STRUCT, TYPE, "typeMeta", 1, type, KINDS),
    FIELD(TEXT,          "raw",      2, raw,  KINDS),
};
#undef MODEL

#define MODEL ks_type
static const ks_field type[] = {
    FIELD(TEXT, "apiVersion", 1, api_version, KINDS),
    FIELD(TEXT, "kind",       2, kind,        KINDS),
};
#undef MODEL

/* NOLINTEND(bugprone-sizeof-expression) */
/* clang-format on */

/* Readers keep a bit for each field in 32, so a longer table does not compile. */
#define FIELD_COUNT(fields) sizeof(char[KS_COUNT(fields) <= 32 ? (int)KS_COUNT(fields) : -1])
#define SCHEMA(id, fields, model)                                                                  \
    [KS_SCHEMA_##id] = {fields, FIELD_COUNT(fields), sizeof(model), KS_SCHEMA_##id}

const ks_schema ks_schemas[KS_SCHEMA_COUNT] = {
    SCHEMA(OBJECT, object, ks_object),
    SCHEMA(EVENT, event, ks_event),
    SCHEMA(METADATA, metadata, ks_metadata),
    SCHEMA(ANNOTATIONS, annotations, ks_annotations),
    SCHEMA(OWNER, owner, ks_owner),
    SCHEMA(SPEC, spec, ks_spec),
    SCHEMA(CONTAINER, container, ks_container),
    SCHEMA(INIT_CONTAINER, init_container, ks_container),
    SCHEMA(RESTART_RULE, restart_rule, ks_restart_rule),
    SCHEMA(EXIT_CODES, exit_codes, ks_exit_codes),
    SCHEMA(LIFECYCLE, lifecycle, ks_lifecycle),
    SCHEMA(PORT, port, ks_port),
    SCHEMA(PROBE, probe, ks_container_probe),
    SCHEMA(HANDLER, handler, ks_handler),
    SCHEMA(EXEC, exec, ks_action),
    SCHEMA(HTTP_GET, http_get, ks_action),
    SCHEMA(HEADER, header, ks_pair),
    SCHEMA(SOCKET, socket, ks_action),
    SCHEMA(DEVICE_CLAIM, device_claim, ks_device_claim),
    SCHEMA(VOLUME, volume, ks_volume),
    SCHEMA(VOLUME_SOURCE, volume_source, ks_volume_source),
    SCHEMA(CLAIM_SOURCE, claim_source, ks_named),
    SCHEMA(READINESS_GATE, readiness_gate, ks_named),
    [KS_SCHEMA_OPAQUE] = {.size = sizeof(ks_opaque), .id = KS_SCHEMA_OPAQUE},
    SCHEMA(RESOURCES, resources, ks_resources),
    SCHEMA(STATUS, status, ks_status),
    SCHEMA(CONDITION, condition, ks_condition),
    SCHEMA(CONTAINER_STATUS, container_status, ks_container_status),
    SCHEMA(STATE, state, ks_state),
    SCHEMA(WAITING, waiting, ks_waiting),
    SCHEMA(RUNNING, running, ks_running),
    SCHEMA(TERMINATED, terminated, ks_terminated),
    SCHEMA(REFERENCE, reference, ks_reference),
    SCHEMA(SERIES, series, ks_series),
    SCHEMA(LIST_METADATA, list_metadata, ks_list_metadata),
    SCHEMA(API_STATUS, api_status, ks_api_status),
    SCHEMA(API_DETAILS, api_details, ks_api_details),
    SCHEMA(WATCH_EVENT, watch_event, ks_watch_event),
    SCHEMA(ENVELOPE, envelope, ks_envelope),
    SCHEMA(TYPE, type, ks_type),
};
