#include "explain/node_loss.h"
#include "kinds/revision.h"

typedef struct {
    ks_label_selector selector;
    ks_text strategy;
    ks_int min_ready_seconds;
    ks_int desired, current, updated, available, ready, misscheduled;
} daemon_set;

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(daemon_set),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_SELECTOR(daemon_set),
        KS_OWN_TEMPLATE,
        KS_OWN_OPTIONAL(daemon_set, INTEGER, "minReadySeconds", min_ready_seconds),
        KS_OWN_OBJECT("updateStrategy", KS_LENIENT,
            KS_OWN_OPTIONAL(daemon_set, TEXT, "type", strategy))),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN(daemon_set, INTEGER, "desiredNumberScheduled", desired),
        KS_OWN(daemon_set, INTEGER, "currentNumberScheduled", current),
        KS_OWN(daemon_set, INTEGER, "updatedNumberScheduled", updated),
        KS_OWN(daemon_set, INTEGER, "numberAvailable", available),
        KS_OWN(daemon_set, INTEGER, "numberReady", ready),
        KS_OWN_OPTIONAL(daemon_set, INTEGER, "numberMisscheduled", misscheduled)));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    const daemon_set *own = object->own;
    int64_t wanted = ks_or(own->desired, -1);
    ks_checklist list = {.arena = context->arena};
    ks_require(&list, ks_has(object->meta.generation), "NoGeneration",
               "DaemonSet metadata.generation not found");
    ks_require(&list, ks_has(object->status.observed_generation), "NoObservedGeneration",
               "DaemonSet status.observedGeneration not found");
    ks_require(&list, wanted != -1, "NoDesiredNumber", "Missing .status.desiredNumberScheduled");
    ks_require_count(&list, own->current, wanted, "LessCurrent", "Current");
    if (rules != KS_DEFAULT_RULES || !ks_is(own->strategy, "OnDelete")) {
        ks_require_count(&list, own->updated, wanted, "LessUpdated", "Updated");
    }
    ks_require_count(&list, own->available, wanted, "LessAvailable", "Available");
    ks_require_count(&list, own->ready, wanted, "LessReady", "Ready");
    return ks_conclude(&list, "All replicas scheduled as expected. Replicas: %d", own->desired);
}

/* A node that stops being ready is tainted, and so no longer counts as one that wants a pod. */
static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const daemon_set *own = object->own;
    ks_warn_of_old_pods(context, own->updated, own->desired, verdict);
    if (ks_or(own->desired, 0) > 0) return;
    const char *why = ks_or(own->misscheduled, 0)
                          ? "Its only pods are on nodes that are not ready, or otherwise tainted"
                          : "No node matches its selector, affinity and tolerations";
    ks_warn(context->arena, verdict, "NoPodsWanted", ks_text_of(why));
}

/* A DaemonSet names no hash, only its template's generation. A rollback raises that too, so the
 * pods that never left the template are known by sharing a hash with one that came back to it. */
static ks_revision newest_revision(const ks_query *q, const ks_object *object) {
    const daemon_set *own = object->own;
    ks_cohorts cohorts = ks_unfinished_cohorts_of(q, object);
    ks_text generation = ks_annotations_of(object).template_generation;
    bool is_comparable = false;
    for (size_t i = 0; i < cohorts.count && generation.size; i++) {
        ks_revision revision = cohorts.items[i].traits.revision;
        /* A cohort may end when pods are next sorted. */
        if (ks_same(revision.generation, generation))
            return (ks_revision){ks_copy_text(q->context->arena, revision.hash), generation};
        is_comparable |= revision.generation.size > 0;
    }
    if (cohorts.count && !is_comparable) return ks_revision_of_newest_pod(q, object);
    bool all_are_updated = ks_or(own->updated, 0) >= (int64_t)ks_count_pods(q, object).unfinished;
    return all_are_updated ? (ks_revision){0} : (ks_revision){.generation = generation};
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    const daemon_set *own = d->object->own;
    return ks_blame_set(q, d, ks_or(own->desired, 0), newest_revision(q, d->object));
}

static bool is_on_lost_node(const ks_query *q, const ks_object *pod) {
    if (!ks_is_on_node(pod)) return false;
    const ks_object *node = ks_named_in_graph(q, ks_node_named(pod->spec.node_name));
    return node ? ks_node_outage(node) != NULL
                : ks_finding_of(q, pod, false).blame.cause == KS_CAUSE_NODE_LOST;
}

/* Its controller stops counting a node that is not ready, and the pod there with it. */
static bool verify(const ks_query *q, ks_diagnosis *d) {
    if (ks_verify_own_pods(q, d)) return true;
    ks_finding lost =
        q->above ? (ks_finding){0} : ks_commonest_finding(q, d->object, is_on_lost_node);
    if (!lost.pod) return false;
    ks_warn(q->context->arena, &d->verdict, "NodeLost",
            ks_format(q->context->arena, "Its pod %t is on node %t, which is not ready",
                      lost.pod->meta.name, lost.pod->spec.node_name));
    return false;
}

/* A pod that does not say which revision it is of counts only if all are updated. */
static ks_replicas replicas(const ks_query *q) {
    const daemon_set *own = q->subject->own;
    ks_replicas found = {.wanted = ks_or(own->desired, 0),
                         .min_ready_seconds = own->min_ready_seconds,
                         .updated = ks_or(own->updated, 0),
                         .ready = ks_or(own->ready, 0),
                         .keeps_old_pods = ks_is(own->strategy, "OnDelete")};
    ks_revision newest = newest_revision(q, q->subject);
    ks_objects pods = ks_sorted_pods_of(q, q->subject);
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        bool is_known = newest.hash.size && ks_revision_of(pod).hash.size;
        if (is_known ? !ks_is_outdated(ks_revision_of(pod), newest)
                     : found.updated >= (int64_t)pods.count)
            ks_objects_add(q->context->arena, &found.pods, pod);
    }
    return found;
}

static void compare(const ks_query *q, ks_diagnosis *d) {
    ks_compare_set(q, d, newest_revision(q, d->object), (ks_text){0});
}

const ks_kind ks_daemon_set_kind = {
    .name = "DaemonSet",
    .api_version = "apps/v1",
    .plural = "daemonsets",
    .short_names = "ds",
    .other_group = "extensions",
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .warn = warn,
    .blame = blame,
    .verify = verify,
    .compare = compare,
    .long_running_pods = ks_pods_below,
    .replicas = replicas,
    .owns = KS_OWNS(&ks_pod_kind),
    .selector = ks_selector_of,
    .pod_labels = ks_template_labels_of,
    .is_workload = true,
};
