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

static const ks_object *newer_of(const ks_object *known, const ks_object *pod) {
    return !known || ks_is_newer(pod, known) ? pod : known;
}

static const ks_object *newest_of(const ks_pods *pods, ks_cohort *cohort) {
    const ks_edge *edge = cohort->newest ? NULL : pods->groups[cohort->traits.group];
    for (; edge; edge = edge->next_child) {
        if (edge->cohort == cohort) cohort->newest = newer_of(cohort->newest, edge->child->object);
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
    const ks_object *newest = NULL;
    for (ks_cohort *cohort = pods ? pods->cohorts : NULL; cohort; cohort = cohort->next) {
        if (cohort->traits.group == group) newest = newer_of(newest, newest_of(pods, cohort));
    }
    return newest;
}

const ks_object *ks_newest_pod_in(const ks_query *q, const ks_object *owner, ks_child_group group) {
    const ks_pods *pods = sorted(q, owner);
    if (pods) need_what_explains_pods(q, pods);
    return ks_newest_sorted(q, owner, group);
}

void ks_sort_pods(const ks_query *q, const ks_object *owner) { sorted(q, owner); }

/* The pods that count, and how many of them have each cause. */
typedef struct {
    ks_pod_filter *filter;
    ks_revision newest_revision;
    struct {
        size_t count;
        const ks_object *newest;
    } by_cause[KS_CAUSE_COUNT];
} tally;

static void add_to_tally(tally *t, uint8_t cause, size_t count, const ks_object *newest) {
    t->by_cause[cause].count += count;
    t->by_cause[cause].newest = newer_of(t->by_cause[cause].newest, newest);
}

static void tally_pods(const ks_query *q, tally *t, const ks_edge *edge) {
    for (; edge; edge = edge->next_child) {
        const ks_object *pod = edge->child->object;
        if (has_present_cause(edge->child) && (!t->filter || t->filter(q, pod)) &&
            !ks_is_outdated(ks_revision_of(pod), t->newest_revision))
            add_to_tally(t, edge->child->cause, 1, pod);
    }
}

/* Takes the counts that the graph keeps, so that the troubled pods need no visit. */
static void tally_cohorts(tally *t, const ks_pods *pods) {
    for (ks_cohort *cohort = pods->cohorts; cohort; cohort = cohort->next) {
        const ks_traits *traits = &cohort->traits;
        if (traits->cause && !ks_is_outdated(traits->revision, t->newest_revision))
            add_to_tally(t, traits->cause, cohort->count, newest_of(pods, cohort));
    }
}

static ks_finding commonest(const ks_query *q, const ks_object *owner, ks_pod_filter *filter,
                            ks_revision newest) {
    const ks_pods *pods = sorted(q, owner);
    if (!pods) return (ks_finding){0};
    need_what_explains_pods(q, pods);
    tally t = {filter, newest, {{0}}};
    filter ? tally_pods(q, &t, pods->groups[KS_TROUBLED_PODS]) : tally_cohorts(&t, pods);
    tally_pods(q, &t, pods->groups[KS_UNSURE_PODS]);
    const ks_object *best = NULL;
    size_t most = 0;
    for (ks_cause cause = KS_NO_CAUSE + 1; cause < KS_CAUSE_COUNT; cause++) {
        size_t count = t.by_cause[cause].count;
        if (count == 0 || count < most) continue;
        best = newer_of(count > most ? NULL : best, t.by_cause[cause].newest);
        most = count;
    }
    return best ? ks_finding_of(q, best, false) : (ks_finding){0};
}

ks_finding ks_commonest_finding(const ks_query *q, const ks_object *owner, ks_pod_filter *filter) {
    return commonest(q, owner, filter, (ks_revision){0});
}

ks_finding ks_commonest_current_finding(const ks_query *q, const ks_object *owner,
                                        ks_revision newest) {
    return commonest(q, owner, NULL, newest);
}
