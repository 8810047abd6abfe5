#include "policy/policy.h"

#include <math.h>

/* A user's `when` may depend on anything, so it is asked again after this many seconds. */
enum { WHEN_INTERVAL = 1 };

static const ks_notice none = {0};

static double age_of_reason(const ks_reason_times *times, size_t at) {
    times->since[at] = isnan(times->before[at]) ? times->now : times->before[at];
    return times->now - times->since[at];
}

/* One warning that is accepted must not excuse another. False if it has no other. */
static bool keep_other_warnings(ks_arena *arena, const ks_rule *rule, ks_question *question) {
    ks_subject *subject = &question->subject;
    ks_notices others = {0};
    KS_EACH(ks_notice, warning, subject->warnings) {
        if (!ks_texts_have(rule->wanted[KS_TRAIT_REASON], warning->reason))
            *(ks_notice *)KS_ADD(arena, others) = *warning;
    }
    if (others.count == 0) return false;
    ks_text *reason = &subject->traits[KS_TRAIT_REASON];
    if (reason->size) *reason = ks_either(others.items->reason, *reason);
    subject->warnings = others;
    question->has_lost_warnings = true;
    return true;
}

static void ask_again_in(ks_decision *decision, double seconds) {
    if (seconds < decision->again) decision->again = seconds;
}

ks_decision ks_ask_policy(ks_arena *arena, const ks_policy *policy, ks_question q) {
    ks_decision decision = {.again = INFINITY};
    for (size_t i = 0, reason_rules = 0; i < policy->rules.count; i++) {
        const ks_rule *rule = &policy->rules.items[i];
        bool names_reason = ks_names_reason(rule);
        reason_rules += names_reason;
        if (q.only_reasons && !names_reason) continue;
        if (!ks_rule_describes(arena, rule, &q.subject)) continue;
        if (rule->message.data && !q.passes(&q, i, KS_TEST_MESSAGE)) continue;

        const ks_notice *named = ks_warning_named_by(rule, &q.subject);
        double age = names_reason && q.times ? age_of_reason(q.times, reason_rules - 1) : q.age;
        if (rule->has_after && age < rule->after) {
            ask_again_in(&decision, rule->after - age);
            decision.action = KS_ACTION_WAIT;
            if (named) decision.warning = *named;
            continue;
        }
        if (rule->has_when && !q.passes(&q, i, KS_TEST_WHEN)) {
            ask_again_in(&decision, WHEN_INTERVAL);
            continue;
        }
        if (rule->action == KS_ACTION_ACCEPT && named && keep_other_warnings(arena, rule, &q))
            continue;

        bool is_spent = q.attempt >= ks_or(rule->max_attempts, INT64_MAX);
        return (ks_decision){.action = is_spent ? KS_ACTION_FAIL : rule->action,
                             .rule = rule,
                             .warning = named ? *named : none,
                             .again = decision.again,
                             .is_by_default = i >= policy->own_rules,
                             .is_spent = is_spent};
    }
    return decision;
}

bool ks_can_override_failure(const ks_policy *policy) {
    for (size_t i = 0; i < policy->own_rules; i++) {
        ks_rule_action action = policy->rules.items[i].action;
        if (action == KS_ACTION_ACCEPT || action == KS_ACTION_RETRY) return true;
    }
    return false;
}
