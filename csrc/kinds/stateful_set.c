#include "kinds/revision.h"

typedef struct {
    ks_label_selector selector;
    ks_int desired, min_ready_seconds, partition, first_ordinal;
    ks_text pod_management, strategy;
    ks_int replicas, ready, available, updated, current;
    ks_text current_revision, update_revision;
} stateful_set;

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(stateful_set),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_SELECTOR(stateful_set),
        KS_OWN_TEMPLATE,
        KS_OWN(stateful_set, INTEGER, "replicas", desired),
        KS_OWN_OPTIONAL(stateful_set, INTEGER, "minReadySeconds", min_ready_seconds),
        KS_OWN_OPTIONAL(stateful_set, TEXT, "podManagementPolicy", pod_management),
        KS_OWN_OBJECT("ordinals", KS_LENIENT,
            KS_OWN_OPTIONAL(stateful_set, INTEGER, "start", first_ordinal)),
        KS_OWN_OBJECT("updateStrategy", KS_RULED,
            KS_OWN(stateful_set, TEXT, "type", strategy),
            KS_OWN_OBJECT("rollingUpdate", KS_RULED,
                KS_OWN(stateful_set, INTEGER, "partition", partition)))),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN(stateful_set, INTEGER, "replicas", replicas),
        KS_OWN(stateful_set, INTEGER, "readyReplicas", ready),
        KS_OWN(stateful_set, INTEGER, "availableReplicas", available),
        KS_OWN(stateful_set, INTEGER, "updatedReplicas", updated),
        KS_OWN(stateful_set, INTEGER, "currentReplicas", current),
        KS_OWN(stateful_set, TEXT, "currentRevision", current_revision),
        KS_OWN(stateful_set, TEXT, "updateRevision", update_revision)));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    const stateful_set *own = object->own;
    bool on_delete = ks_is(own->strategy, "OnDelete");
    int64_t wanted = ks_or(own->desired, 1);
    ks_checklist list = {.arena = context->arena};
    if (!on_delete || rules == KS_DEFAULT_RULES) {
        ks_require_count(&list, own->replicas, wanted, "LessReplicas", "Replicas");
        ks_require_count(&list, own->ready, wanted, "LessReady", "Ready");
        ks_require_no_extra(&list, own->replicas, wanted);
    }
    if (rules == KS_DEFAULT_RULES && ks_or(own->min_ready_seconds, 0) > 0) {
        ks_require_count(&list, own->available, wanted, "LessAvailable", "Available");
    }
    if (on_delete)
        return ks_conclude(&list, "StatefulSet is using the ondelete update strategy",
                           own->replicas);

    int64_t partition = ks_or(own->partition, -1);
    if (partition != -1) {
        ks_require_count(&list, own->updated, wanted - partition, "PartitionRollout", "updated");
        return ks_conclude(&list, "Partition rollout complete. updated: %d", own->updated);
    }
    ks_require_count(&list, own->current, wanted, "LessCurrent", "current");
    ks_require(&list, ks_same(own->current_revision, own->update_revision), "RevisionMismatch",
               "Waiting for updated revision to match current");
    return ks_conclude(&list, "All replicas scheduled as expected. Replicas: %d", own->replicas);
}

/* A count of zero is left out. */
static bool counts_updated(const stateful_set *own) {
    return ks_has(own->updated) || !ks_same(own->current_revision, own->update_revision);
}

static bool keeps_old_pods(const stateful_set *own) {
    return ks_is(own->strategy, "OnDelete") || ks_or(own->partition, 0) > 0;
}

static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const stateful_set *own = object->own;
    ks_warn_if_scaled_to_zero(context, own->desired, verdict);
    if (counts_updated(own) && keeps_old_pods(own))
        ks_warn_of_old_pods(context, own->updated, own->replicas, verdict);
}

/* A pod's ordinal, counted from the set's first; negative if it has none. */
static int64_t index_of(const ks_object *set, const ks_object *pod) {
    const stateful_set *own = set->own;
    ks_text name = pod->meta.name;
    size_t prefix = set->meta.name.size + 1;
    if (name.size <= prefix) return -1;
    ks_int ordinal = ks_int_parse((ks_text){name.data + prefix, name.size - prefix});
    return ks_has(ordinal) ? ks_or(ordinal, 0) - ks_or(own->first_ordinal, 0) : -1;
}

/* Below the partition, a pod is meant to stay at the revision that it has. */
static bool is_held_back(const ks_object *set, const ks_object *pod) {
    const stateful_set *own = set->own;
    int64_t index = index_of(set, pod);
    return index >= 0 && index < ks_or(own->partition, 0) &&
           ks_same(ks_revision_of(pod).hash, own->current_revision);
}

static bool may_block(ks_traits pod, ks_revision newest) {
    return pod.is_unfinished && !pod.is_deleting && !pod.is_ready &&
           ks_is_outdated(pod.revision, newest);
}

/* The pod that is to blame, or else all of them unless none may block. */
static ks_objects suspects(const ks_query *q, ks_diagnosis *d, ks_revision newest) {
    if (d->finding.blame.cause) return (ks_objects){&d->finding.pod, d->finding.pod != NULL};
    ks_cohorts cohorts = ks_unfinished_cohorts_of(q, d->object);
    KS_EACH(ks_cohort, cohort, cohorts) {
        if (may_block(cohort->traits, newest)) return ks_unfinished_pods_of(q, d->object);
    }
    return (ks_objects){0};
}

/* Under OrderedReady no pod is replaced while one is unready, even after a rollback. */
static const ks_object *find_blocker(const ks_query *q, ks_diagnosis *d, ks_revision newest) {
    const stateful_set *own = d->object->own;
    if (ks_is(own->pod_management, "Parallel")) return NULL;
    ks_objects pods = suspects(q, d, newest);
    const ks_object *first = NULL;
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        if (!may_block(ks_traits_of(pod), newest) || is_held_back(d->object, pod)) continue;
        if (!first || ks_text_order(&pod->meta.name, &first->meta.name) < 0) first = pod;
    }
    return first;
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    const stateful_set *own = d->object->own;
    ks_revision newest = {.hash = own->update_revision};
    if (newest.hash.size == 0) newest = ks_revision_of_newest_pod(q, d->object);
    bool has_cause = ks_blame_set(q, d, ks_or(own->desired, 1), newest);
    d->blocks_rollout = find_blocker(q, d, newest);
    return has_cause;
}

/* After a scale down, pods that are no longer wanted stay for as long as an earlier one is unready.
 */
static ks_replicas replicas(const ks_query *q) {
    const ks_object *set = q->subject;
    const stateful_set *own = set->own;
    ks_replicas found = {.wanted = ks_or(own->desired, 1),
                         .partition = ks_or(ks_max(own->partition, ks_int_of(0)), 0),
                         .min_ready_seconds = own->min_ready_seconds,
                         .updated = ks_or(counts_updated(own) ? own->updated : own->replicas, 0),
                         .ready = ks_or(own->ready, 0),
                         .keeps_old_pods = keeps_old_pods(own)};
    ks_objects pods = ks_sorted_pods_of(q, set);
    for (size_t i = 0; i < pods.count && own->update_revision.size; i++) {
        const ks_object *pod = pods.items[i];
        int64_t index = index_of(set, pod);
        if (index < 0 || index >= found.wanted) continue;
        if (ks_same(ks_revision_of(pod).hash, own->update_revision)) {
            ks_objects_add(q->context->arena, &found.pods, pod);
        } else if (is_held_back(set, pod)) {
            ks_objects_add(q->context->arena, &found.held_back, pod);
        }
    }
    return found;
}

static void compare(const ks_query *q, ks_diagnosis *d) {
    const stateful_set *own = d->object->own;
    ks_compare_set(q, d, (ks_revision){.hash = own->update_revision}, own->update_revision);
}

const ks_kind ks_stateful_set_kind = {
    .name = "StatefulSet",
    .api_version = "apps/v1",
    .plural = "statefulsets",
    .short_names = "sts",
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .warn = warn,
    .blame = blame,
    .verify = ks_verify_own_pods,
    .compare = compare,
    .long_running_pods = ks_pods_below,
    .replicas = replicas,
    .owns = KS_OWNS(&ks_pod_kind),
    .selector = ks_selector_of,
    .pod_labels = ks_template_labels_of,
    .is_workload = true,
};
