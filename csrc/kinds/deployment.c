#include "kinds/deployment.h"

#include "kinds/revision.h"

typedef struct {
    ks_text name, image;
} container;

typedef struct {
    ks_label_selector selector;
    ks_text strategy;
    ks_int desired, progress_deadline, min_ready_seconds;
    bool paused;
    KS_LIST(container) containers;
    ks_int replicas, ready, available, updated;
} deployment;

/* clang-format off */
static const ks_schema container_schema = KS_OWN_SCHEMA(sizeof(container),
    KS_OWN(container, TEXT, "name", name),
    KS_OWN(container, TEXT, "image", image));
static const ks_schema template_schema = KS_OWN_SCHEMA(0,
    KS_OWN_PART("metadata", KS_LENIENT, ks_template_metadata_schema),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_LIST(deployment, container_schema, "containers", containers, KS_RULED)));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(deployment),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_SELECTOR(deployment),
        KS_OWN_OBJECT("strategy", KS_LENIENT,
            KS_OWN_OPTIONAL(deployment, TEXT, "type", strategy)),
        KS_OWN(deployment, INTEGER, "replicas", desired),
        KS_OWN(deployment, INTEGER, "progressDeadlineSeconds", progress_deadline),
        KS_OWN_OPTIONAL(deployment, INTEGER, "minReadySeconds", min_ready_seconds),
        KS_OWN(deployment, BOOLEAN, "paused", paused),
        KS_OWN_PART("template", KS_RULED, template_schema)),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN(deployment, INTEGER, "replicas", replicas),
        KS_OWN(deployment, INTEGER, "readyReplicas", ready),
        KS_OWN(deployment, INTEGER, "availableReplicas", available),
        KS_OWN(deployment, INTEGER, "updatedReplicas", updated)));
/* clang-format on */

static const ks_condition *missed_deadline(const ks_object *object) {
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (ks_is(c->type, "Progressing") && ks_is(c->reason, "ProgressDeadlineExceeded")) return c;
    }
    return NULL;
}

/* Without a deadline, the controller writes no Progressing condition. */
static bool has_progressed(const ks_object *object) {
    const deployment *own = object->own;
    if (ks_or(own->progress_deadline, INT32_MAX) == INT32_MAX) return true;
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (ks_is_true(c, "Progressing") && ks_is(c->reason, "NewReplicaSetAvailable")) return true;
    }
    return false;
}

static ks_verdict judge_rollout(ks_context *context, const ks_object *object, ks_rule_set rules) {
    const deployment *own = object->own;
    int64_t wanted = ks_or(own->desired, 1);
    ks_checklist list = {.arena = context->arena};
    ks_require_count(&list, own->replicas, wanted, "LessReplicas", "Replicas");
    ks_require_count(&list, own->updated, wanted, "LessUpdated", "Updated");
    /* Old pods are stopped only as new ones become available. */
    int64_t unavailable = ks_or(own->replicas, 0) - ks_or(own->available, 0);
    if (rules == KS_DEFAULT_RULES && wanted > 0 && unavailable > 0 &&
        ks_above(own->replicas, ks_max(own->updated, ks_int_of(wanted)))) {
        ks_int available = ks_int_of(wanted > unavailable ? wanted - unavailable : 0);
        ks_require_count(&list, available, wanted, "ExtraPods", "New pods available");
    }
    ks_require_no_extra(&list, own->replicas, wanted);
    ks_require_count(&list, own->available, ks_or(own->updated, 0), "LessAvailable", "Available");
    ks_require_count(&list, own->ready, wanted, "LessReady", "Ready");
    ks_require(&list, has_progressed(object), "ReplicaSetNotAvailable", "ReplicaSet not Available");
    ks_require(&list, ks_holds(object, "Available"), "DeploymentNotAvailable",
               "Deployment not Available");
    return ks_conclude(&list, "Deployment is available. Replicas: %d", own->replicas);
}

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    const ks_condition *deadline = missed_deadline(object);
    if (!deadline) return judge_rollout(context, object, rules);
    ks_verdict verdict =
        ks_failing("ProgressDeadlineExceeded", ks_text_of("Progress deadline exceeded"));
    verdict.condition_message = deadline->message;
    verdict.may_be_stale = true;
    return verdict;
}

static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const deployment *own = object->own;
    ks_warn_if_scaled_to_zero(context, own->desired, verdict);
}

static ks_int revision_of(const ks_object *object) {
    return ks_int_parse(ks_annotations_of(object).revision);
}

/* NULL if the Deployment names a later revision, whose ReplicaSet has not been seen. */
static const ks_object *newest_replica_set(const ks_object *object, ks_objects sets) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < sets.count; i++) {
        const ks_object *set = sets.items[i];
        if (!newest || ks_above(revision_of(set), revision_of(newest)) ||
            (!ks_above(revision_of(newest), revision_of(set)) && ks_is_newer(set, newest))) {
            newest = set;
        }
    }
    bool is_behind =
        newest && ks_has(revision_of(newest)) && ks_above(revision_of(object), revision_of(newest));
    return is_behind ? NULL : newest;
}

/* After a rollback, the condition is about another ReplicaSet than the newest. */
static bool is_stale(const ks_condition *deadline, const ks_object *newest) {
    ks_text named = ks_before(ks_after(deadline->message, "ReplicaSet \""), "\"");
    return newest && named.size && !ks_same(named, newest->meta.name);
}

static bool blame_missing_replica_set(ks_diagnosis *d) {
    const ks_condition *failure = ks_condition_of(d->object, "Progressing", "False");
    if (!failure || !ks_is(failure->reason, "ReplicaSetCreateError")) return false;
    return ks_blame_condition(d, ks_cause_of_refusal(failure->message), failure);
}

static bool is_leaving(const ks_query *q, const ks_object *pod) {
    (void)q;
    return ks_is_deleting(pod);
}

/* Under Recreate, no new pod comes until the old ones have gone. */
static bool blame_old_pods(const ks_query *q, ks_diagnosis *d, ks_objects sets) {
    for (size_t i = 0; i < sets.count; i++) {
        const ks_object *set = sets.items[i];
        ks_finding stuck = ks_commonest_finding(q, set, is_leaving);
        if (stuck.blame.cause == KS_CAUSE_NODE_LOST && ks_blame_finding(q, d, stuck)) {
            ks_add_to_chain(q, d, set, ks_judge(q->context, set, KS_DEFAULT_RULES));
            return true;
        }
        ks_await_pods(q, d, set, KS_LEAVING_PODS);
    }
    return false;
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    const ks_object *object = d->object;
    const deployment *own = object->own;
    ks_need_owned(q);
    ks_objects sets = ks_children_of(q, object, &ks_replica_set_kind);
    const ks_object *newest = newest_replica_set(object, sets);
    const ks_condition *deadline = d->verdict.status == KS_FAILED ? missed_deadline(object) : NULL;
    if (deadline && ((sets.count && !newest) || is_stale(deadline, newest))) {
        deadline = NULL;
        d->verdict = judge_rollout(q->context, object, KS_DEFAULT_RULES);
        if (d->verdict.status == KS_CURRENT) {
            d->verdict =
                ks_in_progress("ReplicaSetNotAvailable", ks_text_of("ReplicaSet not Available"));
        }
    }
    d->verdict.final |= deadline != NULL;

    if (own->paused) {
        return ks_blame_condition(d, KS_CAUSE_SUSPENDED,
                                  ks_condition_of(object, "Progressing", "Unknown"));
    }
    if (blame_missing_replica_set(d)) return true;
    if (newest && ks_blame_replica_set(q, d, newest)) {
        ks_add_to_chain(q, d, newest, ks_judge(q->context, newest, KS_DEFAULT_RULES));
        return true;
    }
    /* The controller copies its ReplicaSet's failure, which serves when that cannot be read. */
    if (sets.count == 0 && ks_blame_refusal(q, d, object, ks_or(own->desired, 1))) return true;
    if (ks_is(own->strategy, "Recreate") && blame_old_pods(q, d, sets)) return true;
    return deadline && ks_blame_condition(d, KS_CAUSE_PROGRESS_DEADLINE, deadline);
}

static bool verify(const ks_query *q, ks_diagnosis *d) {
    ks_need_owned(q);
    ks_objects sets = ks_children_of(q, d->object, &ks_replica_set_kind);
    const ks_object *newest = newest_replica_set(d->object, sets);
    return newest && ks_blame_restarts(q, d, newest);
}

/* Under Recreate, the newest ReplicaSet is the old one until its pods have gone. Only the count of
 * updated pods tells. A paused rollout will get no further, so its usual rule decides. */
static ks_replicas replicas(const ks_query *q) {
    const ks_object *object = q->subject;
    const deployment *own = object->own;
    ks_replicas found = {.wanted = own->paused ? 0 : ks_or(own->desired, 1),
                         .min_ready_seconds = own->min_ready_seconds,
                         .updated = ks_or(own->updated, 0)};
    const ks_object *newest =
        newest_replica_set(object, ks_children_of(q, object, &ks_replica_set_kind));
    if (!newest || ks_is_deleting(newest)) return found;
    if (ks_or(revision_of(newest), 0) != ks_or(revision_of(object), 0)) return found;
    found.pods = ks_sorted_pods_of(q, newest);
    found.ready = ks_ready_in_replica_set(newest);
    return found;
}

/* The pod that has the volume may be named. */
static bool may_hold_volume(const ks_diagnosis *d, const ks_object *set) {
    ks_text words = d->finding.blame.detail, holder = ks_after(words, "already used by pod(s) ");
    return ks_ready_in_replica_set(set) &&
           ks_mentions_any(words, "Multi-Attach error|ReadWriteOncePod") &&
           (holder.size ? ks_starts_with(holder, set->meta.name)
                        : !ks_mentions(words, "different namespaces"));
}

static void compare(const ks_query *q, ks_diagnosis *d) {
    const deployment *own = d->object->own;
    ks_objects sets = ks_children_of(q, d->object, &ks_replica_set_kind);
    const ks_object *newest = newest_replica_set(d->object, sets);
    if (!newest) return;
    ks_past previous = {0};
    int64_t serving = 0, serving_sets = 0;
    bool is_volume_held = false;
    for (size_t i = 0; i < sets.count; i++) {
        if (sets.items[i] == newest) continue;
        previous = ks_better_baseline(previous, ks_past_of_replica_set(sets.items[i]));
        serving += ks_ready_in_replica_set(sets.items[i]);
        serving_sets += ks_ready_in_replica_set(sets.items[i]) > 0;
        is_volume_held |= may_hold_volume(d, sets.items[i]);
    }
    if (previous.template) d->rollout.serving = ks_int_of(serving);
    d->rollout.is_serving_mixed = serving_sets > 1;
    ks_compare_revisions(q->context->arena, d, ks_past_of_replica_set(newest), previous);
    if (is_volume_held && !ks_is(own->strategy, "Recreate")) {
        d->hint = ks_format(q->context->arena,
                            "Set the strategy of Deployment %t to Recreate, so that the old pod "
                            "frees its volume first.",
                            d->object->meta.name);
    }
}

ks_deployment_summary ks_summarise_deployment(const ks_object *object, ks_text container_prefix) {
    const deployment *own = object->own;
    const container *chosen = own->containers.items;
    KS_EACH(container, c, own->containers) {
        if (!ks_starts_with(c->name, container_prefix)) continue;
        chosen = c;
        break;
    }
    return (ks_deployment_summary){own->replicas, own->ready,
                                   chosen ? chosen->image : (ks_text){0}};
}

const ks_kind ks_deployment_kind = {
    .name = "Deployment",
    .api_version = "apps/v1",
    .plural = "deployments",
    .short_names = "deploy",
    .other_group = "extensions",
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .warn = warn,
    .reports_availability = true,
    .blame = blame,
    .verify = verify,
    .compare = compare,
    .long_running_pods = ks_pods_below,
    .replicas = replicas,
    .resume_hint = "Resume the paused rollout with kubectl rollout resume.",
    .owns = KS_OWNS(&ks_replica_set_kind, &ks_pod_kind),
    .selector = ks_selector_of,
    .pod_labels = ks_template_labels_of,
    .edges = ks_edge_by_name,
    .is_workload = true,
};
