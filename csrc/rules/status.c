#include "rules/status.h"

#include "model/lookup.h"

const char *ks_status_name(ks_status_id status) {
    static const char *const names[] = {[KS_CURRENT] = "Current",
                                        [KS_TERMINATING] = "Terminating",
                                        [KS_IN_PROGRESS] = "InProgress",
                                        [KS_FAILED] = "Failed"};
    return names[status];
}

const char *ks_basis_name(ks_basis basis) {
    static const char *const names[] = {[KS_BY_RULE] = "rule",
                                        [KS_BY_SCRIPT] = "script",
                                        [KS_BY_CONVENTIONS] = "conventions",
                                        [KS_BY_NOTHING] = "none"};
    return names[basis];
}

typedef struct {
    ks_context *context;
    const ks_object *object;
    const ks_kind *kind;
    ks_rule_set rules;
} subject;

static ks_verdict terminating(void) {
    return ks_verdict_of(KS_TERMINATING, (ks_text){0},
                         ks_text_of("Resource scheduled for deletion"));
}

ks_verdict ks_not_observed(ks_arena *arena, const ks_object *object, ks_int observed) {
    return ks_in_progress(
        KS_GENERATION_NOT_OBSERVED,
        ks_format(arena, "%t generation is %d, but latest observed generation is %d", object->kind,
                  ks_or(object->meta.generation, 0), ks_or(observed, 0)));
}

/* A pod's generation also moves when no kubelet has it, so its own rule says when that matters. */
static bool heeds_generations(const subject *s) {
    return ks_has(s->object->meta.generation) &&
           !(s->kind->field_group == KS_POD && s->rules == KS_DEFAULT_RULES);
}

/* A condition that was written for an earlier spec says nothing about this one. */
static ks_verdict decide_by(const subject *s, const ks_condition *c, ks_status_id status) {
    if (s->rules == KS_DEFAULT_RULES && heeds_generations(s) &&
        ks_is_behind(s->object, c->observed_generation)) {
        return ks_not_observed(s->context->arena, s->object, c->observed_generation);
    }
    if (status == KS_CURRENT) return ks_current(ks_text_of("Resource is Ready"));
    return ks_verdict_by(status, c);
}

/* What kstatus does with a kind that it has no rule for. */
static ks_verdict judge_by_readiness(const subject *s) {
    KS_EACH(ks_condition, c, s->object->status.conditions) {
        if (!ks_is(c->type, "Ready")) continue;
        if (ks_is(c->status, "True")) return decide_by(s, c, KS_CURRENT);
        if (ks_is(c->status, "False") || ks_is(c->status, "Unknown")) {
            return decide_by(s, c, KS_IN_PROGRESS);
        }
    }
    return ks_current(ks_text_of("Resource is current"));
}

static ks_verdict judge_by_kind(const subject *s) {
    return s->kind->judge ? s->kind->judge(s->context, s->object, s->rules) : judge_by_readiness(s);
}

static ks_verdict judge_in_general(const subject *s) {
    const ks_object *object = s->object;
    ks_int observed = object->status.observed_generation;
    if (ks_is_deleting(object)) return terminating();
    if (s->kind->is_custom) return judge_by_kind(s);
    if (heeds_generations(s) && ks_has(observed) &&
        ks_or(observed, 0) != ks_or(object->meta.generation, 0)) {
        return ks_not_observed(s->context->arena, object, observed);
    }
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (ks_is_true(c, "Reconciling")) return decide_by(s, c, KS_IN_PROGRESS);
        if (ks_is_true(c, "Stalled")) return decide_by(s, c, KS_FAILED);
    }
    return judge_by_kind(s);
}

static bool goes_by_outcome(const subject *s) {
    return s->kind->is_judged_by_outcome && s->rules != KS_KSTATUS_RULES;
}

/* Whose fields must have the right types. kstatus stops at its first answer and reads no more. */
static ks_field_groups strict_readers(const subject *s) {
    const ks_object *object = s->object;
    if (s->rules == KS_DEFAULT_RULES) return ks_field_groups_of(s->kind);
    if (goes_by_outcome(s)) return KS_KSTATUS_CONDITIONS;
    if (ks_is_deleting(object)) return 0;
    ks_field_groups groups = KS_KSTATUS_DELETION | KS_KSTATUS_GENERATION | KS_KSTATUS_CONDITIONS;
    return ks_has(object->meta.generation) ? groups | KS_KSTATUS_OBSERVED : groups;
}

/* To kstatus, no apiVersion means the core group. */
static const ks_kind *kind_for(const ks_object *object, ks_rule_set rules) {
    static const ks_kind unknown = {0};
    if (rules == KS_DEFAULT_RULES) return object->type;
    if (!object->type->has_kstatus_rule) return &unknown;
    bool is_core = !strchr(object->type->api_version, '/');
    return object->kind.size && (is_core || object->api_version.size) ? object->type : &unknown;
}

ks_verdict ks_judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    const subject s = {context, object, kind_for(object, rules), rules};
    if (object->flaws.count) {
        ks_text problem = ks_check_fields(context->arena, object, strict_readers(&s));
        if (problem.size) return (ks_verdict){.problem = problem};
    }
    ks_verdict verdict = goes_by_outcome(&s) ? judge_by_kind(&s) : judge_in_general(&s);
    bool has_ended = s.kind->has_ended && s.kind->has_ended(object);
    if (rules == KS_DEFAULT_RULES && ks_is_deleting(object) && !has_ended) verdict = terminating();
    verdict.final |= has_ended;
    if (s.kind->has_rule && !s.kind->has_rule(object) && verdict.basis == KS_BY_RULE) {
        verdict.basis = KS_BY_CONVENTIONS;
    }
    return verdict;
}
