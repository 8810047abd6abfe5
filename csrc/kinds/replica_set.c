/* ReplicaSets, and the ReplicationControllers that they took over from. */
#include "kinds/revision.h"

typedef struct {
    ks_label_selector selector;
    ks_pod_template template;
    ks_int desired, min_ready_seconds, replicas, ready, available, fully_labeled;
} replica_set;

/* clang-format off */
#define STATUS                                                               \
    KS_OWN_OBJECT("status", KS_RULED,                                        \
        KS_OWN(replica_set, INTEGER, "replicas", replicas),                  \
        KS_OWN(replica_set, INTEGER, "readyReplicas", ready),                \
        KS_OWN(replica_set, INTEGER, "availableReplicas", available),        \
        KS_OWN(replica_set, INTEGER, "fullyLabeledReplicas", fully_labeled))
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(replica_set),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_SELECTOR(replica_set),
        KS_OWN_WHOLE_TEMPLATE(replica_set),
        KS_OWN_OPTIONAL(replica_set, INTEGER, "minReadySeconds", min_ready_seconds),
        KS_OWN(replica_set, INTEGER, "replicas", desired)),
    STATUS);
static const ks_schema controller_schema = KS_OWN_SCHEMA(sizeof(replica_set),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_LABELS(replica_set),
        KS_OWN_TEMPLATE,
        KS_OWN_OPTIONAL(replica_set, INTEGER, "minReadySeconds", min_ready_seconds),
        KS_OWN(replica_set, INTEGER, "replicas", desired)),
    STATUS);
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)rules;
    const replica_set *own = object->own;
    int64_t wanted = ks_or(own->desired, 1);
    ks_checklist list = {.arena = context->arena};
    ks_require(&list, !ks_holds(object, "ReplicaFailure"), "ReplicaFailure",
               "Replica Failure condition. Check Pods");
    ks_require_count(&list, own->fully_labeled, wanted, "LessLabelled", "Labelled");
    ks_require_count(&list, own->available, wanted, "LessAvailable", "Available");
    ks_require_count(&list, own->ready, wanted, "LessReady", "Ready");
    ks_require_no_extra(&list, own->replicas, wanted);
    return ks_conclude(&list,
                       object->type == &ks_replica_set_kind
                           ? "ReplicaSet is available. Replicas: %d"
                           : "ReplicationController is available. Replicas: %d",
                       own->replicas);
}

/* Its owner scales the sets of earlier revisions to zero as a matter of course. */
static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const replica_set *own = object->own;
    if (!ks_controller_of(object)) ks_warn_if_scaled_to_zero(context, own->desired, verdict);
}

bool ks_blame_replica_set(const ks_query *q, ks_diagnosis *d, const ks_object *set) {
    const replica_set *own = set->own;
    int64_t wanted = ks_or(own->desired, 1);
    /* Scaled to zero, it only waits for its pods to go, whatever their causes. */
    if (wanted <= 0) ks_await_pods(q, d, set, KS_LEAVING_PODS);
    return wanted > 0 && (ks_blame_refusal(q, d, set, wanted) || ks_blame_pods(q, d, set) ||
                          ks_blame_rejection(q, d, set, wanted, (ks_revision){0}));
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    ks_need_owned(q);
    return ks_blame_replica_set(q, d, d->object);
}

/* It has no revisions, and never replaces a pod for a change to its template. */
static ks_replicas replicas(const ks_query *q) {
    const replica_set *own = q->subject->own;
    return (ks_replicas){.wanted = ks_or(own->desired, 1),
                         .pods = ks_sorted_pods_of(q, q->subject),
                         .min_ready_seconds = own->min_ready_seconds,
                         .updated = ks_or(own->replicas, 0),
                         .ready = ks_or(own->ready, 0)};
}

ks_past ks_past_of_replica_set(const ks_object *set) {
    const replica_set *own = set->own;
    return (ks_past){&own->template, ks_int_parse(ks_annotations_of(set).revision),
                     ks_ready_in_replica_set(set) > 0};
}

int64_t ks_ready_in_replica_set(const ks_object *set) {
    const replica_set *own = set->own;
    int64_t ready = ks_or(own->ready, 0);
    return ready > 0 && ready <= INT32_MAX ? ready : 0;
}

/* A Deployment's may be of an old revision. */
static ks_map pod_labels(const ks_object *set) {
    const ks_owner *controller = ks_controller_of(set);
    const replica_set *own = set->own;
    return controller && ks_is(controller->kind, "Deployment") ? (ks_map){0} : own->template.labels;
}

const ks_kind ks_replica_set_kind = {
    .name = "ReplicaSet",
    .api_version = "apps/v1",
    .plural = "replicasets",
    .short_names = "rs",
    .other_group = "extensions",
    .selectable = "status.replicas=0",
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .warn = warn,
    .blame = blame,
    .verify = ks_verify_own_pods,
    .long_running_pods = ks_pods_below,
    .replicas = replicas,
    .owns = KS_OWNS(&ks_pod_kind),
    .replaces_at_once = true,
    .selector = ks_selector_of,
    .pod_labels = pod_labels,
    .is_workload = true,
};

const ks_kind ks_replication_controller_kind = {
    .name = "ReplicationController",
    .api_version = "v1",
    .plural = "replicationcontrollers",
    .is_in_all = true,
    .short_names = "rc",
    .selectable = "status.replicas=0",
    .schema = &controller_schema,
    .judge = judge,
    .warn = warn,
    .takes_scripts = true,
    .blame = blame,
    .verify = ks_verify_own_pods,
    .long_running_pods = ks_pods_below,
    .replicas = replicas,
    .owns = KS_OWNS(&ks_pod_kind),
    .replaces_at_once = true,
    .selector = ks_selector_of,
    .pod_labels = ks_template_labels_of,
};
