#include "explain/explain.h"

#include "model/lookup.h"

void ks_pass_through(const ks_inquiry *q, ks_diagnosis *d, const ks_object *object,
                     ks_verdict verdict) {
    ks_chain *link = ks_allocate(q->context->arena, sizeof *link);
    *link = (ks_chain){object, verdict.reason, verdict.message, d->chain};
    d->chain = link;
}

static void blame_nothing_known(ks_diagnosis *d) {
    const ks_condition *stalled = ks_holds(d->object, "Stalled");
    ks_int since = ks_first(stalled ? stalled->changed : (ks_int){0}, d->object->meta.created);
    d->suspect.blame = (ks_blame){KS_CAUSE_UNKNOWN, d->verdict.condition_message, .since = since};
}

static ks_diagnosis diagnose(const ks_inquiry *q, ks_verdict verdict) {
    const ks_kind *kind = q->subject->type;
    ks_diagnosis d = {.object = q->subject, .verdict = verdict};
    /* Until the controller has seen this spec, all that is wrong belongs to the previous one. */
    if (verdict.problem.size || ks_is(verdict.reason, KS_GENERATION_NOT_OBSERVED)) return d;

    ks_blame_rule *rule = verdict.status == KS_CURRENT ? kind->doubt : kind->blame;
    if (!rule || !rule(q, &d)) {
        if (d.verdict.status != KS_FAILED) return d;
        blame_nothing_known(&d);
    }
    ks_verdict step = d.verdict;
    if (d.decided && d.decided->reason.size) {
        step = ks_verdict_of(step.status, d.decided->reason, d.decided->message);
    }
    ks_pass_through(q, &d, d.object, step);
    return d;
}

ks_diagnosis ks_diagnose_child(const ks_inquiry *q, const ks_object *child) {
    const ks_inquiry deeper = {q->context, q->graph, q->needs, child, q};
    return diagnose(&deeper, ks_judge(q->context, child, KS_DEFAULT_RULES));
}

/* A kind without a rule is passed over if it cannot be judged; the rest must be sound. */
static ks_text check_relatives(const ks_inquiry *q) {
    ks_arena *arena = q->context->arena;
    ks_node *node = q->graph->flawed_count ? ks_graph_find(q->graph, q->subject->meta.uid) : NULL;
    ks_nodes below = ks_nodes_below(q->graph, arena, node);
    ks_text problem = {0};
    for (size_t i = 0; i < below.count && problem.size == 0; i++) {
        const ks_object *object = below.items[i]->object;
        problem =
            ks_check_fields(arena, object, ks_readers_of(object->type) & ~(ks_readers)KS_UNRULED);
    }
    return problem;
}

ks_diagnosis ks_explain(const ks_inquiry *q, ks_health health) {
    const ks_object *object = q->subject;
    ks_diagnosis d = {.object = object, .verdict = ks_judge_with(q->context, object, health)};
    d.verdict.problem = ks_either(d.verdict.problem, check_relatives(q));
    q->graph->visits++;
    if (!ks_script_decides(object, health) || !ks_is(health.status, "Suspended")) {
        d = diagnose(q, d.verdict);
        /* So that a diagnosis which says little also says if events could not be read. */
        bool is_open = d.verdict.status != KS_CURRENT && q->needs->objects.count;
        if (is_open && q->needs->events.count == 0) ks_need_events_of(q, object);
        return d;
    }
    d.suspect.blame = (ks_blame){KS_CAUSE_SUSPENDED, health.message, .since = object->meta.created};
    ks_pass_through(q, &d, object, d.verdict);
    return d;
}
