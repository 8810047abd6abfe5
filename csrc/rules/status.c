#include "rules/status.h"

#include "model/kind.h"
#include "model/lookup.h"
#include "rules/kinds.h"

const char *ks_status_name(ks_status_id status) {
    static const char *const names[] = {[KS_CURRENT] = "Current",
                                        [KS_TERMINATING] = "Terminating",
                                        [KS_IN_PROGRESS] = "InProgress",
                                        [KS_FAILED] = "Failed"};
    return names[status];
}

typedef struct {
    ks_context *context;
    const ks_object *object;
    ks_reader kind;
    ks_rule_set rules;
} subject;

static ks_verdict terminating(void) {
    return ks_verdict_of(KS_TERMINATING, (ks_text){0},
                         ks_text_of("Resource scheduled for deletion"));
}

static ks_verdict not_observed(const subject *s, ks_int observed) {
    return ks_in_progress(
        KS_GENERATION_NOT_OBSERVED,
        ks_format(s->context->arena, "%t generation is %d, but latest observed generation is %d",
                  s->object->kind, ks_or(s->object->meta.generation, 0), ks_or(observed, 0)));
}

/* A pod's generation moves for edits that no kubelet need acknowledge, such as its deletion. */
static bool heeds_generations(const subject *s) {
    return ks_has(s->object->meta.generation) &&
           !(s->kind == KS_POD && s->rules == KS_DEFAULT_RULES);
}

/* A condition that was written for an earlier spec says nothing about this one. */
static ks_verdict decide_by(const subject *s, const ks_condition *c, ks_status_id status) {
    if (s->rules == KS_DEFAULT_RULES && heeds_generations(s) && ks_has(c->observed_generation) &&
        ks_above(s->object->meta.generation, c->observed_generation)) {
        return not_observed(s, c->observed_generation);
    }
    if (status == KS_CURRENT) return ks_current(ks_text_of("Resource is Ready"));
    return ks_verdict_of(status, c->reason, c->message);
}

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
    ks_kind_rule *rule;
    switch (s->kind) {
    case KS_POD: rule = ks_judge_pod; break;
    case KS_JOB: rule = ks_judge_job; break;
    case KS_DEPLOYMENT: rule = ks_judge_deployment; break;
    case KS_REPLICA_SET: rule = ks_judge_replica_set; break;
    case KS_STATEFUL_SET: rule = ks_judge_stateful_set; break;
    case KS_DAEMON_SET: rule = ks_judge_daemon_set; break;
    case KS_SERVICE: rule = ks_judge_service; break;
    case KS_CLAIM: rule = ks_judge_claim; break;
    case KS_DEFINITION: rule = ks_judge_definition; break;
    case KS_BUDGET: return ks_current(ks_text_of("AllowedDisruptions has been computed."));
    case KS_CONFIG:
    case KS_CRON_JOB: return ks_current(ks_text_of("Resource is always ready"));
    default: return judge_by_readiness(s);
    }
    return rule(s->context, s->object, s->rules);
}

static ks_verdict judge_in_general(const subject *s) {
    const ks_object *object = s->object;
    ks_int observed = object->status.observed_generation;
    if (object->meta.deleting) return terminating();
    if (heeds_generations(s) && ks_has(observed) &&
        ks_or(observed, 0) != ks_or(object->meta.generation, 0)) {
        return not_observed(s, observed);
    }
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (ks_is_true(c, "Reconciling")) return decide_by(s, c, KS_IN_PROGRESS);
        if (ks_is_true(c, "Stalled")) return decide_by(s, c, KS_FAILED);
    }
    return judge_by_kind(s);
}

static bool uses_helm_job_reader(const subject *s) {
    return s->kind == KS_JOB && s->rules != KS_KSTATUS_RULES;
}

/* Whose fields must have the right types. kstatus stops at its first answer and reads no more. */
static ks_readers strict_readers(const subject *s) {
    const ks_object *object = s->object;
    if (s->rules == KS_DEFAULT_RULES) return s->kind;
    if (uses_helm_job_reader(s)) return KS_KSTATUS_CONDITIONS;
    if (object->meta.deleting) return 0;
    ks_readers readers = KS_KSTATUS_DELETION | KS_KSTATUS_GENERATION | KS_KSTATUS_CONDITIONS;
    return ks_has(object->meta.generation) ? readers | KS_KSTATUS_OBSERVED : readers;
}

ks_verdict ks_judge_as(ks_context *context, const ks_object *object, ks_reader kind,
                       ks_rule_set rules) {
    const subject s = {context, object, kind, rules};
    if (object->flaws.count) {
        ks_text problem = ks_check_fields(context->arena, object, strict_readers(&s));
        if (problem.size) return (ks_verdict){.problem = problem};
    }
    ks_verdict verdict = uses_helm_job_reader(&s) ? judge_by_kind(&s) : judge_in_general(&s);
    bool has_ended =
        kind == KS_POD ? ks_pod_finished(object) : kind == KS_JOB && ks_job_outcome(object) != NULL;
    if (kind == KS_JOB && rules == KS_DEFAULT_RULES && object->meta.deleting && !has_ended) {
        return terminating();
    }
    verdict.final |= has_ended;
    return verdict;
}

ks_verdict ks_judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    if (rules != KS_DEFAULT_RULES) {
        return ks_judge_as(context, object, ks_literal_kind_of(object), rules);
    }
    ks_text problem = ks_check_is_object(context->arena, object);
    if (problem.size) return (ks_verdict){.problem = problem};
    return ks_judge_as(context, object, ks_kind_of(object), rules);
}
