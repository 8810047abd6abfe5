#include "rules/assessment.h"

static ks_verdict judge_by_script(ks_context *context, const ks_object *object, ks_health health) {
    ks_int observed = object->status.observed_generation;
    if (ks_is_behind(object, observed)) return ks_not_observed(context->arena, object, observed);
    if (ks_is(health.status, "Healthy")) return ks_current(health.message);
    if (ks_is(health.status, "Degraded")) return ks_failing("Degraded", health.message);
    ks_verdict verdict = ks_verdict_of(KS_IN_PROGRESS, health.status, health.message);
    verdict.is_suspended = ks_is(health.status, "Suspended");
    return verdict;
}

static ks_verdict assess_alone(ks_context *context, const ks_object *object, ks_terms terms) {
    const ks_kind *kind = object->type;
    if (terms.health.status.size && ks_takes_scripts(object)) {
        ks_verdict verdict = judge_by_script(context, object, terms.health);
        verdict.basis = KS_BY_SCRIPT;
        return verdict;
    }
    ks_verdict verdict = ks_judge(context, object, KS_DEFAULT_RULES);
    if (verdict.problem.size || verdict.status != KS_CURRENT) return verdict;
    if (verdict.basis == KS_BY_NOTHING &&
        !(terms.lacks_status_subresource && kind->is_blank(object))) {
        ks_warn(context->arena, &verdict, "NoSignal",
                ks_text_of("It has no status that says whether it is done"));
    }
    if (kind->warn) kind->warn(context, object, &verdict);
    return verdict;
}

ks_verdict ks_assess(ks_context *context, const ks_object *object, ks_terms terms) {
    ks_verdict verdict = assess_alone(context, object, terms);
    if (terms.warning.reason && verdict.status == KS_CURRENT)
        ks_warn(context->arena, &verdict, terms.warning.reason, terms.warning.message);
    return verdict;
}

ks_verdict ks_apply_strictness(ks_verdict verdict, ks_terms terms) {
    if (terms.unapplied.size && verdict.status == KS_CURRENT) {
        ks_verdict held = ks_in_progress("NotApplied", terms.unapplied);
        held.basis = verdict.basis;
        return held;
    }
    if (!terms.is_strict || verdict.warnings.count == 0) return verdict;
    ks_verdict held =
        ks_in_progress(verdict.warnings.items->reason, verdict.warnings.items->message);
    held.basis = verdict.basis;
    held.warnings = verdict.warnings;
    return held;
}
