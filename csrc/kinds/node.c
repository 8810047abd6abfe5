#include "explain/node_loss.h"
#include "kinds/kind.h"

/* clang-format off */
static const ks_schema taint_schema = KS_OWN_SCHEMA(sizeof(ks_taint),
    KS_OWN_OPTIONAL(ks_taint, TEXT, "key", key),
    KS_OWN_OPTIONAL(ks_taint, TEXT, "value", value),
    KS_OWN_OPTIONAL(ks_taint, TEXT, "effect", effect));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(ks_node_fields),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_OPTIONAL(ks_node_fields, BOOLEAN, "unschedulable", unschedulable),
        KS_OWN_LIST(ks_node_fields, taint_schema, "taints", taints, KS_LENIENT)),
    KS_OWN_OBJECT("status", KS_LENIENT,
        KS_OWN_OPTIONAL(ks_node_fields, QUANTITIES, "allocatable", allocatable)));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)context, (void)rules;
    if (ks_holds(object, "Ready")) return ks_current(ks_text_of("Node is Ready"));
    const ks_condition *outage = ks_node_outage(object);
    return outage ? ks_verdict_by(KS_IN_PROGRESS, outage)
                  : ks_in_progress("NoStatus", ks_text_of("Its kubelet has not reported yet"));
}

static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const ks_node_fields *own = object->own;
    ks_texts pressures = {0};
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (ks_ends_with(c->type, "Pressure") && ks_is(c->status, "True"))
            ks_texts_add(context->arena, &pressures, c->type);
    }
    if (pressures.count) {
        ks_warn(
            context->arena, verdict, "NodePressure",
            ks_format(context->arena, "It has %t", ks_join(context->arena, pressures, " and ")));
    }
    if (own->unschedulable)
        ks_warn(context->arena, verdict, "Cordoned", ks_text_of("It takes no new pods"));
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    const ks_condition *outage = ks_node_outage(d->object);
    if (!outage) return false;
    d->hint = ks_format(q->context->arena, KS_NODE_LOSS_HINT,
                        ks_format(q->context->arena, "node %t", d->object->meta.name));
    return ks_blame_condition(d, KS_CAUSE_NODE_LOST, outage);
}

/* The name that is empty stands for all of them. */
static void edges(ks_arena *arena, const ks_object *object, ks_reference_edges *found) {
    ks_edge_by_name(arena, object, found);
    ks_add_edge(arena, found, ks_key_of(arena, ks_node_named((ks_text){0})), true);
}

const ks_kind ks_node_kind = {
    .name = "Node",
    .api_version = "v1",
    .plural = "nodes",
    .short_names = "no",
    .selectable = "spec.unschedulable=false",
    .is_cluster_scoped = true,
    .schema = &schema,
    .judge = judge,
    .warn = warn,
    .takes_scripts = true,
    .blame = blame,
    .edges = edges,
    .is_referred_to = true,
};
