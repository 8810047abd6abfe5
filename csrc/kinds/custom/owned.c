#include "kinds/custom/owned.h"

#include "kinds/custom/known.h"
#include "kinds/job_blame.h"

/* Bounds the recursion. Real chains of owners have three or four links. */
enum { DEEPEST_OWNERSHIP = 32, MOST_NEEDS = 24 };

static const ks_object *any_child_of(const ks_node *node) {
    for (int group = 0; group < KS_CHILD_GROUPS; group++) {
        for (const ks_edge *edge = ks_first_child(node, group); edge; edge = edge->next_child) {
            if (edge->child->object && !ks_is_event(edge->child->object))
                return edge->child->object;
        }
    }
    return NULL;
}

/* How a child names an owner that has not been read, or NULL. */
static const ks_owner *reference_to(const ks_node *absent, const ks_object *child) {
    KS_EACH(ks_owner, owner, child->meta.owners) {
        if (ks_same(owner->uid, absent->key) && owner->kind.size) return owner;
    }
    return NULL;
}

/* It may own its workloads through others, whose kinds only those workloads name. */
static void need_intermediate_owners(const ks_query *q) {
    ks_text namespace = q->subject->meta.namespace;
    ks_node *absent = q->graph->absent_owners, *next;
    for (; absent && q->needs->objects.count < MOST_NEEDS; absent = next) {
        next = absent->next_absent;
        const ks_object *child = any_child_of(absent);
        const ks_owner *owner = child ? reference_to(absent, child) : NULL;
        if (!owner || ks_same(absent->key, q->subject->meta.uid)) continue;
        if (!ks_may_be_intermediate(ks_kind_named(owner->kind, owner->api_version))) {
            /* So that the next custom resource need not pass it too. */
            ks_forget_absent(absent);
        } else if (!namespace.size || ks_same(child->meta.namespace, namespace)) {
            ks_need need = {owner->kind, owner->api_version, .namespace = namespace};
            ks_need_objects(q->context->arena, q->needs, need);
        }
    }
}

bool ks_follow(const ks_query *q, const ks_object *child) {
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

void ks_need_child_kinds(const ks_query *q) {
    const ks_known_kind *known = ks_known_kind_of(q->subject);
    if (!known || !known->child_kinds || known->child_name) return;
    ks_need need = {.api_version = ks_text_of(known->child_version), ks_namespace_of(q)};
    for (ks_text rest = ks_text_of(known->child_kinds); ks_next_part(&rest, ' ', &need.kind);)
        ks_need_objects(q->context->arena, q->needs, need);
}

void ks_need_owned_by_custom(const ks_query *q) {
    ks_need_owned(q);
    if (!q->above) need_intermediate_owners(q);
    ks_need_child_kinds(q);
}

static int rank_of(const ks_diagnosis *d) {
    switch (d->finding.blame.cause) {
    case KS_NO_CAUSE: return 0;
    case KS_CAUSE_UNKNOWN: return 1;
    case KS_CAUSE_RECONCILE_FAILED: return 2;
    default: return 3;
    }
}

bool ks_outranks(const ks_diagnosis *a, const ks_diagnosis *b) {
    int lead = rank_of(a) - rank_of(b);
    if (lead == 0) lead = (int)a->verdict.status - (int)b->verdict.status;
    return lead ? lead > 0 : ks_is_newer(a->object, b->object);
}

/* A number, a date, a hash, or Kubernetes' random letters, which have no vowel. */
static bool is_generated(ks_text part) {
    bool has_vowel = false;
    for (size_t i = 0; i < part.size; i++) {
        if (part.data[i] >= '0' && part.data[i] <= '9') return true;
        has_vowel |= part.data[i] && strchr("aeiouy", part.data[i]);
    }
    return !has_vowel;
}

static bool are_of_one_series(const ks_object *a, const ks_object *b) {
    ks_text a_rest = a->meta.name, b_rest = b->meta.name, a_part, b_part;
    while (ks_next_part(&a_rest, '-', &a_part) && ks_next_part(&b_rest, '-', &b_part)) {
        if (!ks_same(a_part, b_part) && !(is_generated(a_part) && is_generated(b_part)))
            return false;
    }
    return ks_same(a->kind, b->kind);
}

bool ks_was_run_again(const ks_object *run, ks_objects siblings) {
    for (size_t i = 0; i < siblings.count; i++) {
        const ks_object *other = siblings.items[i];
        if (ks_above(other->meta.created, run->meta.created) && are_of_one_series(other, run))
            return true;
    }
    return false;
}

/* Such a child may hold back an owner that says nothing of itself. */
static bool is_present_work(const ks_diagnosis *child, ks_objects siblings) {
    return child->object->type->owns && child->verdict.status != KS_TERMINATING &&
           !(child->verdict.final && ks_was_run_again(child->object, siblings));
}

static ks_diagnosis child_to_blame(const ks_query *q, ks_objects children, bool only_work) {
    ks_diagnosis best = {0};
    for (size_t i = 0; i < children.count; i++) {
        if (!ks_follow(q, children.items[i])) continue;
        ks_diagnosis child = ks_diagnose_child(q, children.items[i]);
        /* An unclaimed volume is a symptom here, and policies accept it as done. */
        if (!child.chain || child.finding.blame.cause == KS_CAUSE_UNCLAIMED) continue;
        if (best.object && !ks_outranks(&child, &best)) continue;
        if (!only_work || is_present_work(&child, children)) best = child;
    }
    return best;
}

void ks_become_child(ks_diagnosis *d, ks_diagnosis child) {
    child.object = d->object;
    child.verdict = d->verdict;
    child.decided = NULL;
    child.last_job = NULL;
    child.failed_indexes = (ks_text){0};
    child.has_unfinished_child = true;
    *d = child;
}

void ks_pass_up_warnings(ks_arena *arena, const ks_verdict *from, ks_verdict *to) {
    KS_EACH(ks_warning, warning, from->warnings) {
        bool is_news = true;
        KS_EACH(ks_warning, had, to->warnings) is_news &= strcmp(had->reason, warning->reason) != 0;
        if (is_news) ks_warn(arena, to, warning->reason, warning->message);
    }
}

static bool take_child(ks_diagnosis *d, ks_diagnosis child) {
    ks_cause cause = child.finding.blame.cause;
    /* An owner's own words say more than a child that only failed. */
    if (!child.object || (cause == KS_CAUSE_UNKNOWN && d->verdict.status == KS_FAILED))
        return false;
    if (!cause && d->awaited.what.size) return false;
    ks_become_child(d, child);
    return cause;
}

/* Only an owner that creates pods itself, and says how many, can be short of them. */
static int64_t pods_wanted(const ks_query *q, ks_objects children, ks_int replicas) {
    for (size_t i = 0; i < children.count && ks_count_pods(q, q->subject).count == 0; i++) {
        if (children.items[i]->type->owns) return 0;
    }
    return ks_or(replicas, 0);
}

static bool blame_failed_pods(const ks_query *q, ks_diagnosis *d) {
    ks_sort_pods(q, d->object);
    return ks_blame_finding(q, d, ks_last_failed_pod(q, ks_pods_of(q, d->object, true)));
}

bool ks_blame_owned(const ks_query *q, ks_diagnosis *d, ks_int wanted_replicas) {
    const ks_object *owner = d->object;
    const ks_known_kind *known = ks_known_kind_of(owner);
    ks_need_owned_by_custom(q);
    ks_objects children = ks_children_of(q, owner, NULL);
    bool is_run = known && known->is_run, has_failed = d->verdict.status == KS_FAILED;
    if (has_failed && (is_run || d->verdict.final) && blame_failed_pods(q, d)) return true;
    if (ks_blame_refusal(q, d, owner, pods_wanted(q, children, wanted_replicas))) return true;
    bool is_running = is_run && d->verdict.status == KS_IN_PROGRESS;
    if ((is_running ? ks_blame_running : ks_blame_pods)(q, d, owner)) return true;
    return take_child(d, child_to_blame(q, children, d->verdict.status == KS_CURRENT));
}

static bool has_only_failed_pods(const ks_query *q, const ks_object *owner) {
    if (ks_count_pods(q, owner).unfinished) return false;
    const ks_object *newest = ks_newest_of(ks_pods_of(q, owner, false));
    return newest && ks_in_phase(newest, "Failed") && !newest->removed;
}

void ks_hold_back_for(ks_arena *arena, ks_diagnosis *d, const ks_object *child, bool has_failed) {
    ks_basis basis = d->verdict.basis;
    ks_text message = child ? ks_format(arena, "%t %t %s", child->kind, child->meta.name,
                                        has_failed ? "has failed" : "is not done")
                            : ks_text_of("Its pods cannot be created");
    d->verdict = has_failed ? ks_failing("WorkloadFailed", message)
                            : ks_in_progress("WorkloadNotDone", message);
    d->verdict.basis = basis;
}

bool ks_judge_by_owned(const ks_query *q, ks_diagnosis *d, ks_int wanted_replicas) {
    bool has_cause = ks_blame_owned(q, d, wanted_replicas) ||
                     (has_only_failed_pods(q, d->object) && blame_failed_pods(q, d));
    if (!has_cause && d->awaited.pod && ks_is_deleting(d->awaited.pod) && !d->chain)
        d->awaited = (ks_awaited){0};
    if (!has_cause && d->awaited.what.size == 0) return false;
    const ks_object *child = d->chain ? d->chain->object : d->awaited.pod;
    bool has_failed = child && ks_judge(q->context, child, KS_DEFAULT_RULES).status == KS_FAILED;
    ks_hold_back_for(q->context->arena, d, child, has_failed);
    return has_cause;
}
