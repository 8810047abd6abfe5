#include "explain/find_cause.h"

#include "explain/finalizer.h"

static void blame_verdict(ks_diagnosis *d, ks_cause cause) {
    /* A custom resource may have been well for most of its life. No time means now. */
    ks_int since = d->verdict.since;
    if (!d->object->type->is_custom) since = ks_first(since, d->object->meta.created);
    d->finding.blame = (ks_blame){cause, d->verdict.condition_message, .since = since};
}

static void find_cause(const ks_query *q, ks_diagnosis *d) {
    const ks_kind *kind = d->object->type;
    bool is_scripted = d->verdict.basis == KS_BY_SCRIPT;
    if (d->verdict.is_suspended) {
        blame_verdict(d, KS_CAUSE_SUSPENDED);
        return;
    }
    ks_blame_rule *rule = kind->blame;
    if (d->verdict.status == KS_CURRENT) rule = is_scripted ? NULL : kind->verify;
    if (rule) rule(q, d);
    ks_cause cause = d->finding.blame.cause;
    if (d->verdict.status == KS_TERMINATING && cause != KS_CAUSE_NODE_LOST &&
        cause != KS_CAUSE_FINALIZER) {
        ks_blame_finalizers(q, d, (ks_texts){0});
    } else if (d->verdict.status == KS_FAILED && !cause) {
        *d = (ks_diagnosis){d->object, d->verdict, .decided = d->decided,
                            .failed_indexes = d->failed_indexes};
        blame_verdict(d, is_scripted || kind->is_custom ? KS_CAUSE_RECONCILE_FAILED
                                                        : KS_CAUSE_UNKNOWN);
    }
}

ks_diagnosis ks_diagnose(const ks_query *q, ks_verdict verdict) {
    ks_diagnosis d = {.object = q->subject, .verdict = verdict};
    if (verdict.problem.size) return d;
    /* Until the controller has seen this spec, all that is wrong belongs to the previous one. */
    if (!ks_is(verdict.reason, KS_GENERATION_NOT_OBSERVED)) find_cause(q, &d);
    bool is_explained = d.finding.blame.cause || d.awaited.what.size;
    if (d.verdict.status == KS_CURRENT && !is_explained) return d;
    if (!is_explained) d.awaited = ks_awaited_in(q, d.object, &d.verdict);
    ks_verdict step = d.decided && d.decided->reason.size
                          ? ks_verdict_by(d.verdict.status, d.decided)
                          : d.verdict;
    ks_add_to_chain(q, &d, d.object, step);
    return d;
}

ks_diagnosis ks_diagnose_child(const ks_query *q, const ks_object *child) {
    const ks_query deeper = {q->context, q->graph, q->needs, child, q};
    return ks_diagnose(&deeper, ks_judge(q->context, child, KS_DEFAULT_RULES));
}
