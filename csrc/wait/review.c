#include "wait/review.h"

#include "wait/delays.h"
#include "wait/holds.h"

/* Seconds since its cause was first seen. The stages of a crash loop count as one cause. */
static double age_of_cause(ks_review *r, bool is_crash) {
    ks_cause cause =
        is_crash ? KS_NO_CAUSE : ks_cause_named(r->diagnosis.subject.traits[KS_TRAIT_CAUSE]);
    ks_trouble_memory *last = &r->memory.trouble;
    bool goes_on = last->period.has_begun && last->is_crash == is_crash && last->cause == cause;
    if (last->is_crash) {
        if (!last->is_between_crashes) last->left = r->now;
        last->is_between_crashes = !is_crash;
        bool is_same_loop = ks_lasts_into(last->period, r->state.object) &&
                            r->now - last->left <= KS_NEXT_CRASH_DELAY;
        if (is_same_loop && !is_crash && !cause) return r->now - last->left;
        goes_on = goes_on && is_same_loop;
    }
    if (!goes_on) *last = (ks_trouble_memory){ks_period_from_now(r), cause, .is_crash = is_crash};
    return r->now - last->period.since;
}

/* Whether its controller may yet take the failure back. */
static bool has_unproven_failure(ks_review *r, bool may_be_stale) {
    ks_period *failing = &r->memory.failing;
    if (!ks_lasts_into(*failing, r->state.object)) *failing = ks_period_from_now(r);
    failing->has_begun = may_be_stale;
    double final_at = failing->since + KS_STALE_FAILURE_DELAY;
    if (!may_be_stale || r->now >= final_at || r->is_past_deadline) return false;
    ks_review_again_by(r, final_at);
    return true;
}

/* `age` is that of its cause, or NULL if nothing is wrong, so that only reasons are asked about. */
static ks_decision ask_policy(ks_review *r, const double *age) {
    if (!r->demands.policy) return (ks_decision){0};
    ks_question question = r->question;
    question.subject = r->diagnosis.subject;
    question.age = age ? *age : 0;
    question.only_reasons = !age;
    question.round = r->questions++;
    ks_decision decision = ks_ask_policy(r->context->arena, r->demands.policy, question);
    r->are_attempts_spent = decision.is_spent;
    ks_review_again_by(r, r->now + decision.again);
    return decision;
}

static bool is_by_reason(ks_decision decision) {
    return decision.rule && ks_names_reason(decision.rule);
}

/* For a member that does not pass by itself. */
static ks_rule_action action_for(const ks_review *r, ks_decision decision) {
    const ks_member_diagnosis *d = &r->diagnosis;
    /* A default rule cannot accept a member that fails the user's own criteria. */
    bool is_overruled = decision.is_by_default && d->unmet.size;
    bool is_named = is_by_reason(decision) &&
                    ks_same(d->subject.traits[KS_TRAIT_REASON], r->demands.acceptable_reason);
    bool is_barred = r->demands.cannot_be_accepted && !is_named;
    ks_rule_action action = decision.action ? decision.action : KS_ACTION_WAIT;
    if (action == KS_ACTION_ACCEPT && (is_overruled || is_barred)) action = KS_ACTION_WAIT;
    bool is_final_failure = ks_stands_as(r, KS_FAILED) && d->is_final;
    return action == KS_ACTION_WAIT && is_final_failure ? KS_ACTION_FAIL : action;
}

/* There is no action if it passes by itself. */
static ks_rule_action decide(ks_review *r) {
    const ks_member_diagnosis *d = &r->diagnosis;
    bool passes = r->demands.has_criteria ? r->state.meets_criteria : ks_stands_as(r, KS_CURRENT);
    bool is_held = ks_hold_before_policy(r, passes);
    double age = age_of_cause(r, !is_held && r->state.is_crash);
    bool is_unproven = has_unproven_failure(r, !is_held && r->state.may_be_stale);
    /* It has stayed done only if it gets as far as staying up. */
    bool was_stable = r->memory.stable.period.has_begun;
    r->memory.stable.period.has_begun = false;

    ks_rule_action action;
    if (passes && !is_held) {
        ks_decision decision = ask_policy(r, NULL);
        action = decision.action;
        if (action && action != KS_ACTION_ACCEPT) {
            ks_hold_for_warning(r, decision.warning);
            return action;
        }
    } else if (is_unproven) {
        return KS_ACTION_WAIT;
    } else {
        ks_decision decision = ask_policy(r, &age);
        action = action_for(r, decision);
        /* A reason that is accepted excuses only itself, so its pods must still stay up. */
        bool is_excused = action == KS_ACTION_ACCEPT && is_by_reason(decision) &&
                          d->subject.traits[KS_TRAIT_CAUSE].size == 0;
        if (!is_excused) return action;
    }

    r->memory.stable.period.has_begun = was_stable;
    if (!ks_hold_for_staying_up(r)) return action;
    action = ask_policy(r, ks_is(d->hold.reason, "ContainerExited") ? &age : NULL).action;
    return action ? action : KS_ACTION_WAIT;
}

static ks_ending ending_for(ks_rule_action action) {
    if (action == KS_ACTION_FAIL) return KS_ENDS_FAILED;
    return action == KS_ACTION_RETRY ? KS_ENDS_RETRY : KS_NO_ENDING;
}

/* Helm was told to leave it, so it will not be deleted. */
static void note_kept(ks_review *r) {
    ks_text reason = ks_text_of("Kept");
    ks_subject kept = ks_subject_restated(&r->diagnosis.subject, KS_CURRENT, reason);
    *(ks_notice *)KS_ADD(r->context->arena, kept.warnings) =
        (ks_notice){reason, ks_text_of("Its helm.sh/resource-policy is keep")};
    r->diagnosis = (ks_member_diagnosis){kept, .is_kept = true, .has_other_warnings = true,
                                         .is_decided = true, .is_done = !r->demands.is_strict};
}

/* It keeps its cause, and any ending that it had. */
static void note_gone(ks_review *r) {
    ks_member_diagnosis *d = &r->diagnosis;
    d->subject.traits[KS_TRAIT_STATUS] = ks_text_of("NotFound");
    d->subject.traits[KS_TRAIT_REASON] = ks_text_of("Deleted");
    d->absence = ks_text_of(r->state.has_lost_job ? "Its Job was deleted before it finished"
                                                  : "Deleted before it finished");
    d->is_final = true;
    ks_rule_action action = r->ending ? KS_NO_ACTION : ask_policy(r, NULL).action;
    d->is_done = action == KS_ACTION_ACCEPT;
    if (!r->ending) r->ending = ending_for(action);
    if (!r->ending && !d->is_done) r->ending = KS_ENDS_GONE;
}

void ks_review_member(ks_review *r) {
    const ks_member_state *state = &r->state;
    ks_member_diagnosis *d = &r->diagnosis;
    if (!r->memory.has_been_seen) r->memory.first_seen = r->now;
    r->memory.has_been_seen = true;
    r->due = KS_NEVER;

    if (r->demands.awaits_deletion || state->is_leaving) {
        d->action = ks_stands_as(r, KS_CURRENT) ? KS_NO_ACTION : KS_ACTION_WAIT;
    } else {
        d->action = decide(r);
        d->is_done = d->action == KS_NO_ACTION || d->action == KS_ACTION_ACCEPT;
    }
    d->is_decided = true;
    if (d->hold.reason.size == 0) r->memory.held_since = (ks_int){0};
    r->ending = ending_for(d->action);

    if (r->demands.awaits_deletion && r->demands.is_to_be_kept && !ks_stands_as(r, KS_TERMINATING))
        note_kept(r);
    if (state->has_lost_job || (state->is_deleted && (d->unmet.size || !state->has_finished)))
        note_gone(r);
    if (r->demands.is_explanatory) r->ending = KS_NO_ENDING;
}
