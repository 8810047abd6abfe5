/* What the file of a kind needs. */
#ifndef KS_KINDS_KIND_H
#define KS_KINDS_KIND_H

#include "explain/blame.h"
#include "kinds/registry.h"
#include "model/event.h"
#include "model/lookup.h"
#include "model/references.h"

/* A row of a kind's schema. A value of the wrong type is an error, or if optional, absent. */
#define KS_OWN(model, type, name, member) KS_ROW(model, type, NULL, name, 0, member, KS_RULED)
#define KS_OWN_OPTIONAL(model, type, name, member)                                                 \
    KS_ROW(model, type, NULL, name, 0, member, KS_LENIENT)
#define KS_OWN_LIST(model, schema, name, member, groups)                                           \
    KS_ROW(model, LIST, &(schema), name, 0, member, groups)

/* The schema of a struct, from its rows. */
#define KS_OWN_SCHEMA(size, ...)                                                                   \
    {                                                                                              \
        (const ks_field[]){__VA_ARGS__}, KS_COUNT(((const ks_field[]){__VA_ARGS__})), size,        \
            KS_SCHEMA_OF_A_KIND                                                                    \
    }

/* A row for a JSON object, whose own rows fill the same struct as those beside it. Each level
 * multiplies the time to compile it, so deep ones are parts with a schema of size 0. */
#define KS_OWN_PART(name, strictness, schema)                                                      \
    { name, &(schema), sizeof(name) - 1, .type = KS_FIELD_STRUCT, .groups = (strictness) }
#define KS_OWN_OBJECT(name, strictness, ...)                                                       \
    KS_OWN_PART(name, strictness, (const ks_schema)KS_OWN_SCHEMA(0, __VA_ARGS__))

#define KS_OWNS(...) ((const ks_kind *const[]){__VA_ARGS__, NULL})

ks_verdict ks_judge_always_ready(ks_context *context, const ks_object *object, ks_rule_set rules);

/* The `edges` of a kind that others refer to by name. */
void ks_edge_by_name(ks_arena *arena, const ks_object *object, ks_reference_edges *edges);

#endif
