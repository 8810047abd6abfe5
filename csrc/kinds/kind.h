/* What the file of a kind needs. */
#ifndef KS_KINDS_KIND_H
#define KS_KINDS_KIND_H

#include "explain/blame.h"
#include "kinds/registry.h"
#include "model/event.h"
#include "model/lookup.h"
#include "model/references.h"

/* A row of a kind's schema. A value of the wrong type is an error, or for an optional one absent.
 */
#define KS_OWN(model, type, name, member) KS_ROW(model, type, NULL, name, 0, member, KS_RULED)
#define KS_OWN_OPTIONAL(model, type, name, member)                                                 \
    KS_ROW(model, type, NULL, name, 0, member, KS_LENIENT)
#define KS_OWN_NESTED(model, type, schema, name, member)                                           \
    KS_ROW(model, type, &(schema), name, 0, member, KS_RULED)

#define KS_OWN_OPTIONAL_NESTED(model, type, schema, name, member)                                  \
    KS_ROW(model, type, &(schema), name, 0, member, KS_LENIENT)

/* Defines `name`, the schema of the struct `model`, from rows. */
#define KS_OWN_SCHEMA(name, model, ...)                                                            \
    static const ks_field name##_rows[] = {__VA_ARGS__};                                           \
    static const ks_schema name = {name##_rows, KS_COUNT(name##_rows), sizeof(model),              \
                                   KS_SCHEMA_OF_A_KIND}

/* Defines `schema` for a struct of a `spec` and a `status`, from `spec_schema` and `status_schema`.
 */
#define KS_OWN_SPEC_AND_STATUS(model)                                                              \
    KS_OWN_SCHEMA(schema, model, KS_OWN_NESTED(model, STRUCT, spec_schema, "spec", spec),          \
                  KS_OWN_NESTED(model, STRUCT, status_schema, "status", status))

#define KS_OWNS(...) ((const ks_kind *const[]){__VA_ARGS__, NULL})

ks_verdict ks_judge_always_ready(ks_context *context, const ks_object *object, ks_rule_set rules);

/* The `edges` of a kind that pods refer to by name. */
void ks_edge_by_name(ks_arena *arena, const ks_object *object, ks_reference_edges *edges);

#endif
