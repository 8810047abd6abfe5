#include "explain/finding.h"

#include "model/lookup.h"
#include "model/references.h"
#include "rules/restart.h"

/* With more pods than this, all Nodes are needed, so that no diagnosis visits each pod. */
enum { MOST_NODE_NAMES = 24 };

static bool is_starting(const ks_object *pod) {
    return !ks_pod_finished(pod) && !ks_is_deleting(pod) && !ks_holds(pod, "Ready");
}

static bool has_present_cause(const ks_node *pod) {
    return pod->cause && !pod->object->removed && !ks_pod_finished(pod->object);
}

bool ks_is_on_node(const ks_object *pod) {
    return pod->spec.node_name.size && !ks_pod_finished(pod) && !pod->removed;
}

ks_finding ks_finding_of(const ks_query *q, const ks_object *pod, bool in_hindsight) {
    const ks_object *node =
        ks_is_on_node(pod) ? ks_object_named(q, ks_node_named(pod->spec.node_name)) : NULL;
    return ks_examine_pod(q->context, pod, ks_events_of(q, pod), node, in_hindsight);
}

static ks_child_group group_of(ks_context *context, const ks_node *node) {
    const ks_object *pod = node->object;
    if (node->cause) return has_present_cause(node) ? KS_TROUBLED_PODS : KS_UNSURE_PODS;
    if (pod->removed) return KS_FINISHED_PODS;
    if (ks_is_deleting(pod)) return KS_LEAVING_PODS;
    if (ks_pod_finished(pod)) return KS_FINISHED_PODS;
    if (is_starting(pod)) return KS_STARTING_PODS;
    return ks_restarting_container(context, pod) ? KS_RESTARTING_PODS : KS_READY_PODS;
}

static void examine(const ks_query *q, ks_node *node) {
    const ks_object *pod = node->object;
    ks_context context = *q->context;
    context.recheck = (ks_int){0};
    /* The events of a pod that has succeeded are read only when it is the target. */
    ks_objects events =
        ks_in_phase(pod, "Succeeded") ? (ks_objects){0} : ks_events_in_graph(q, pod);
    const ks_object *host =
        ks_is_on_node(pod) ? ks_named_in_graph(q, ks_node_named(pod->spec.node_name)) : NULL;
    node->cause = (uint8_t)ks_examine_pod(&context, pod, events, host, pod->removed).blame.cause;
    node->group = (uint8_t)group_of(&context, node);
    node->valid_until = context.recheck;
    node->is_examined = true;
}

static bool is_due(ks_int time, int64_t now) { return now >= ks_or(time, INT64_MAX); }

/* Times are whole seconds, so all the pods are visited once a second at most. */
static void forget_examinations(ks_pods *pods, int64_t now) {
    bool time_went_back = now < pods->sorted_at;
    if (!time_went_back && !is_due(pods->next_due, now)) return;
    pods->next_due = (ks_int){0};
    for (int group = KS_UNSURE_PODS; group <= KS_FINISHED_PODS; group++) {
        for (ks_edge *edge = pods->groups[group], *next; edge; edge = next) {
            next = edge->next_child;
            if (time_went_back || is_due(edge->child->valid_until, now)) {
                edge->child->is_examined = false;
                if (group != KS_UNSURE_PODS) ks_unsort(edge);
            } else {
                pods->next_due = ks_min(pods->next_due, edge->child->valid_until);
            }
        }
    }
}

static ks_pods *sorted(const ks_query *q, const ks_object *object) {
    const ks_node *node = ks_graph_find(q->graph, object->meta.uid);
    ks_pods *pods = node ? node->pods : NULL;
    if (!pods) return NULL;
    forget_examinations(pods, q->context->now);
    pods->sorted_at = q->context->now;
    for (ks_edge *edge = pods->groups[KS_UNSURE_PODS], *next; edge; edge = next) {
        ks_node *pod = edge->child;
        next = edge->next_child;
        if (!pod->is_examined || is_due(pod->valid_until, q->context->now)) examine(q, pod);
        pods->next_due = ks_min(pods->next_due, pod->valid_until);
        ks_sort(edge);
    }
    if (ks_has(pods->next_due)) ks_elapsed(q->context, pods->next_due, 0);
    return pods;
}

static const ks_object *newest_of(ks_cohort *cohort, const ks_edge *group) {
    if (cohort->newest || cohort->count == 0) return cohort->newest;
    for (const ks_edge *edge = group; edge; edge = edge->next_child) {
        const ks_object *pod = edge->child->object;
        if (edge->cohort != cohort) continue;
        if (!cohort->newest || ks_is_newer(pod, cohort->newest)) cohort->newest = pod;
    }
    return cohort->newest;
}

/* Notes the need for all that `examine` has read and that can change a pod's cause. */
static void need_what_explains_pods(const ks_query *q, const ks_pods *pods) {
    bool needs_all_nodes = pods->unfinished > MOST_NODE_NAMES;
    if (needs_all_nodes) ks_need_named(q, ks_node_named((ks_text){0}));
    int last_group = needs_all_nodes ? KS_LEAVING_PODS : KS_READY_PODS;
    for (int group = KS_UNSURE_PODS; group <= last_group; group++) {
        for (const ks_edge *edge = pods->groups[group]; edge; edge = edge->next_child) {
            if (needs_all_nodes && q->needs->has_all_events) return;
            const ks_object *pod = edge->child->object;
            if (ks_pod_finished(pod) || pod->removed) continue;
            if (!ks_holds(pod, "Ready")) ks_need_events_of(q, pod);
            if (!needs_all_nodes && ks_is_on_node(pod))
                ks_need_named(q, ks_node_named(pod->spec.node_name));
        }
    }
}

const ks_object *ks_newest_sorted(const ks_query *q, const ks_object *owner, ks_child_group group) {
    const ks_pods *pods = sorted(q, owner);
    return pods && pods->cohorts ? newest_of(&pods->cohorts->by_group[group], pods->groups[group])
                                 : NULL;
}

const ks_object *ks_newest_pod_in(const ks_query *q, const ks_object *owner, ks_child_group group) {
    const ks_pods *pods = sorted(q, owner);
    if (pods) need_what_explains_pods(q, pods);
    return ks_newest_sorted(q, owner, group);
}

void ks_sort_pods(const ks_query *q, const ks_object *owner) { sorted(q, owner); }

static void count_findings(const ks_query *q, const ks_edge *edge, ks_pod_filter *filter,
                           const void *argument, ks_cohort *by_cause) {
    for (; edge; edge = edge->next_child) {
        const ks_object *pod = edge->child->object;
        if (!has_present_cause(edge->child) || (filter && !filter(q, pod, argument))) continue;
        ks_cohort *cohort = &by_cause[edge->child->cause];
        if (!cohort->count++ || ks_is_newer(pod, cohort->newest)) cohort->newest = pod;
    }
}

/* Takes the counts that the graph keeps, so that the troubled pods need no visit. */
static void copy_counts(const ks_pods *pods, ks_cohort *by_cause) {
    const ks_edge *edge = pods->groups[KS_TROUBLED_PODS];
    for (ks_cause cause = KS_NO_CAUSE + 1; edge && cause < KS_CAUSE_COUNT; cause++) {
        newest_of(&pods->cohorts->by_cause[cause], edge);
        by_cause[cause] = pods->cohorts->by_cause[cause];
    }
}

static bool is_commoner(ks_cohort a, ks_cohort b) {
    if (a.count != b.count) return a.count > b.count;
    return a.newest && b.newest && ks_is_newer(a.newest, b.newest);
}

ks_finding ks_commonest_finding(const ks_query *q, const ks_object *owner, ks_pod_filter *filter,
                                const void *argument) {
    const ks_pods *pods = sorted(q, owner);
    if (!pods) return (ks_finding){0};
    need_what_explains_pods(q, pods);
    ks_cohort by_cause[KS_CAUSE_COUNT] = {0}, best = {0};
    if (filter) {
        count_findings(q, pods->groups[KS_TROUBLED_PODS], filter, argument, by_cause);
    } else {
        copy_counts(pods, by_cause);
    }
    count_findings(q, pods->groups[KS_UNSURE_PODS], filter, argument, by_cause);
    for (ks_cause cause = KS_NO_CAUSE + 1; cause < KS_CAUSE_COUNT; cause++) {
        if (is_commoner(by_cause[cause], best)) best = by_cause[cause];
    }
    return best.newest ? ks_finding_of(q, best.newest, false) : (ks_finding){0};
}
