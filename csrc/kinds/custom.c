/* Kinds with no rule, which are explained by whatever they own. */
#include "kinds/kind.h"

/* Bounds the recursion. Real chains of owners have three or four links. */
enum { DEEPEST_OWNERSHIP = 32, MOST_NEEDS = 24 };

typedef struct {
    ks_int replicas;
} spec;

typedef struct {
    spec spec;
} custom;

KS_OWN_SCHEMA(spec_schema, spec, KS_OWN_OPTIONAL(spec, INTEGER, "replicas", replicas));
KS_OWN_SCHEMA(schema, custom, KS_ROW(custom, STRUCT, &spec_schema, "spec", 0, spec, KS_LENIENT));

static const ks_object *any_child_of(const ks_node *node) {
    for (int group = 0; group < KS_CHILD_GROUPS; group++) {
        for (const ks_edge *edge = node->children[group]; edge; edge = edge->next_child) {
            if (edge->child->object && !ks_is_event(edge->child->object))
                return edge->child->object;
        }
    }
    return NULL;
}

/* It may own its workloads through others, whose kinds only those workloads name. */
static void need_go_betweens(const ks_inquiry *q) {
    ks_text namespace = q->subject->meta.namespace;
    const ks_node *absent = q->graph->absent_owners;
    for (; absent && q->needs->objects.count < MOST_NEEDS; absent = absent->next_absent) {
        const ks_object *child = any_child_of(absent);
        if (!child || ks_same(absent->key, q->subject->meta.uid)) continue;
        if (namespace.size && !ks_same(child->meta.namespace, namespace)) continue;
        KS_EACH(ks_owner, owner, child->meta.owners) {
            if (!ks_same(owner->uid, absent->key) || owner->kind.size == 0) continue;
            const ks_kind *kind = ks_kind_named(owner->kind, owner->api_version);
            if (kind->is_workload || !kind->owns) continue;
            ks_need need = {owner->kind, owner->api_version, .namespace = namespace};
            ks_need_objects(q->context->arena, q->needs, need);
        }
    }
}

/* Ownership may run in a circle, or part and join again. No object is asked twice. */
static bool follow(const ks_inquiry *q, const ks_object *child) {
    ks_graph *graph = q->graph;
    for (int depth = 0; q; q = q->above, depth++) {
        if (depth == DEEPEST_OWNERSHIP || ks_same(q->subject->meta.uid, child->meta.uid))
            return false;
    }
    ks_node *node = ks_graph_find(graph, child->meta.uid);
    if (node && node->last_visit == graph->visits) return false;
    if (node) node->last_visit = graph->visits;
    return true;
}

/* A known cause before Unknown, then the worse status, then the newer object. */
static bool is_more_telling(const ks_diagnosis *a, const ks_diagnosis *b) {
    int lead =
        (b->suspect.blame.cause == KS_CAUSE_UNKNOWN) - (a->suspect.blame.cause == KS_CAUSE_UNKNOWN);
    if (lead == 0) lead = (int)a->verdict.status - (int)b->verdict.status;
    return lead ? lead > 0 : ks_is_newer(a->object, b->object);
}

static bool blame_children(const ks_inquiry *q, ks_diagnosis *d, ks_objects children) {
    ks_diagnosis best = {0};
    for (size_t i = 0; i < children.count; i++) {
        if (!follow(q, children.items[i])) continue;
        ks_diagnosis child = ks_diagnose_child(q, children.items[i]);
        /* An unclaimed volume is a symptom here, and policies accept it as done. */
        ks_cause cause = child.suspect.blame.cause;
        if (!cause || cause == KS_CAUSE_UNCLAIMED) continue;
        if (!best.object || is_more_telling(&child, &best)) best = child;
    }
    d->suspect = best.suspect;
    d->outdated = best.outdated;
    d->blocks_rollout = best.blocks_rollout;
    d->chain = best.chain;
    return best.object != NULL;
}

static bool blame(const ks_inquiry *q, ks_diagnosis *d) {
    const ks_object *owner = d->object;
    const custom *own = owner->own;
    ks_need_owned(q);
    if (!q->above && owner->type->owns_anything) need_go_betweens(q);
    ks_objects children = ks_children_of(q, owner, NULL);
    /* Only an owner that creates pods itself, and says how many, can be short of them. */
    bool delegates = false;
    for (size_t i = 0; i < children.count && ks_count_pods(q, owner).all == 0; i++) {
        delegates |= children.items[i]->type->owns != NULL;
    }
    return ks_blame_refusal(q, d, owner, delegates ? 0 : ks_or(own->spec.replicas, 0)) ||
           ks_blame_pods(q, d, owner) || blame_children(q, d, children);
}

/* One on the way down is Current even if it merely reports nothing. */
static bool doubt(const ks_inquiry *q, ks_diagnosis *d) { return q->above && blame(q, d); }

const ks_kind ks_custom_kind = {
    .schema = &schema,
    .takes_scripts = true,
    .blame = blame,
    .doubt = doubt,
    .owns = KS_OWNS(&ks_deployment_kind, &ks_stateful_set_kind, &ks_daemon_set_kind,
                    &ks_replica_set_kind, &ks_job_kind, &ks_claim_kind, &ks_pod_kind),
    .owns_anything = true,
};

const ks_kind ks_replication_controller_kind = {
    .name = "ReplicationController",
    .api_version = "v1",
    .plural = "replicationcontrollers",
    .short_names = "rc",
    .selectable = "status.replicas=0",
    .schema = &schema,
    .takes_scripts = true,
    .blame = blame,
    .doubt = doubt,
    .owns = KS_OWNS(&ks_pod_kind),
    .replaces_at_once = true,
};
