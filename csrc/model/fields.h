/* Schemas map models to JSON names and protobuf numbers. Every decoder walks them. */
#ifndef KS_MODEL_FIELDS_H
#define KS_MODEL_FIELDS_H

#include "model/object.h"
#include "model/value.h"

typedef enum {
    KS_FIELD_TEXT,       /* ks_text */
    KS_FIELD_TEXTS,      /* ks_texts */
    KS_FIELD_PORT,       /* ks_text: a name, or a whole number spelt out */
    KS_FIELD_INTEGER,    /* ks_int */
    KS_FIELD_GENERATION, /* ks_int, for whose absence protobuf writes 0 */
    KS_FIELD_INTEGERS,   /* ks_ints */
    KS_FIELD_BOOLEAN,    /* bool */
    KS_FIELD_TIME,       /* ks_int */
    KS_FIELD_MARK,       /* ks_int: a time, for which any other text counts as 1970 */
    KS_FIELD_VALUE,      /* ks_value: anything */
    KS_FIELD_DEFERRED,   /* ks_deferred */
    KS_FIELD_RAW,        /* ks_text: an object, still encoded */
    KS_FIELD_MAP,        /* ks_map */
    KS_FIELD_QUANTITIES, /* ks_map, whose values protobuf wraps in a message */
    KS_FIELD_STRUCT,     /* the schema's struct */
    KS_FIELD_OPTIONAL,   /* a pointer to it */
    KS_FIELD_ENTRIES,    /* the same, for a few known keys of a map of strings */
    KS_FIELD_LIST,       /* a KS_LIST of it */
} ks_field_type;

typedef enum {
    KS_SCHEMA_OBJECT,
    KS_SCHEMA_EVENT,
    KS_SCHEMA_METADATA,
    KS_SCHEMA_ANNOTATIONS,
    KS_SCHEMA_OWNER,
    KS_SCHEMA_SPEC,
    KS_SCHEMA_CONTAINER,
    KS_SCHEMA_INIT_CONTAINER,
    KS_SCHEMA_RESTART_RULE,
    KS_SCHEMA_EXIT_CODES,
    KS_SCHEMA_LIFECYCLE,
    KS_SCHEMA_PORT,
    KS_SCHEMA_PROBE,
    KS_SCHEMA_HANDLER,
    KS_SCHEMA_EXEC,
    KS_SCHEMA_HTTP_GET,
    KS_SCHEMA_HEADER,
    KS_SCHEMA_SOCKET,
    KS_SCHEMA_DEVICE_CLAIM,
    KS_SCHEMA_VOLUME,
    KS_SCHEMA_VOLUME_SOURCE,
    KS_SCHEMA_CLAIM_SOURCE,
    KS_SCHEMA_READINESS_GATE,
    KS_SCHEMA_OPAQUE,
    KS_SCHEMA_RESOURCES,
    KS_SCHEMA_STATUS,
    KS_SCHEMA_CONDITION,
    KS_SCHEMA_CONTAINER_STATUS,
    KS_SCHEMA_STATE,
    KS_SCHEMA_WAITING,
    KS_SCHEMA_RUNNING,
    KS_SCHEMA_TERMINATED,
    KS_SCHEMA_REFERENCE,
    KS_SCHEMA_SERIES,
    KS_SCHEMA_LIST_METADATA,
    KS_SCHEMA_API_STATUS,
    KS_SCHEMA_API_DETAILS,
    KS_SCHEMA_WATCH_EVENT,
    KS_SCHEMA_ENVELOPE,
    KS_SCHEMA_TYPE,
    KS_SCHEMA_COUNT,
    KS_SCHEMA_OF_A_KIND = KS_SCHEMA_COUNT, /* declared with its kind, and not indexed */
} ks_schema_id;

typedef struct {
    const char *name;
    const struct ks_schema *schema; /* for the types that nest */
    uint8_t name_size;
    uint8_t number; /* in protobuf, which is read for pods and envelopes alone; else 0 */
    uint8_t type;   /* ks_field_type */
    uint16_t offset, size;
    ks_field_groups groups;
} ks_field;

typedef struct ks_schema {
    const ks_field *fields;
    size_t count, size;
    ks_schema_id id;
} ks_schema;

#define KS_ROW(model, type, schema, name, number, member, groups)                                  \
    {                                                                                              \
        name, schema, sizeof(name) - 1, number, KS_FIELD_##type, offsetof(model, member),          \
            sizeof(((model *)0)->member), groups /* NOLINT(bugprone-sizeof-expression) */          \
    }

extern const ks_schema ks_schemas[KS_SCHEMA_COUNT];

#endif
