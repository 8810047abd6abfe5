/* When a decision ends a wait. A race is settled by reading again, and not by a pause. */
#include "wait/proof.h"

enum {
    /* How long slow lists may delay the end of a wait past its deadline, or its news. */
    GRACE_SECONDS = 2,
    /* How long they may delay a failure that no cause could change. */
    GRACE_SECONDS_FOR_CAUSE = 10,
    /* A proof takes a few lists in a row: the relatives', their events', and its own rounds. */
    LISTS_IN_A_PROOF = 4,
};

bool ks_has_tried_all(const ks_wait *wait, ks_round *round, double time) {
    ks_relist_since(round, (ks_scopes){0}, time, false);
    if (!round->is_settled) return false;
    KS_EACH_IN_INDEX(const ks_scope, scope, &wait->store->scopes) {
        if (ks_is_followed(scope) && !ks_has_tried(wait, round->arena, scope, time)) return false;
    }
    return true;
}

/* A crash loop looks healthy at times, so its failure cannot be put off for ever. */
static bool is_read_for(const ks_wait *wait, ks_arena *arena, const ks_goal_member *member,
                        const ks_scope *scope, bool is_late) {
    bool is_given_up = is_late && !member->judgement.is_final && scope->coverage != KS_LISTED;
    return is_given_up || ks_is_confirmed(wait, arena, scope, wait->failing_since);
}

/* Whether all that could change the code has been read since it came. */
static bool knows_causes(const ks_wait *wait, ks_arena *arena, bool is_late) {
    KS_EACH_IN_RING(const ks_goal_member, member, &wait->ending, ending) {
        const ks_goal_change *change = &member->change;
        bool may_change = wait->may_override_failure || member->judgement.code == KS_ENDS_RETRY ||
                          !member->judgement.is_final;
        if (!may_change) continue;
        const ks_scope *own =
            change->is_deleted || change->has_finished ? NULL : member->goal->scope;
        if (own && !is_read_for(wait, arena, member, own, is_late)) return false;
        for (size_t i = 0; i < change->needs.count; i++) {
            const ks_scope *scope = ks_serving_scope(change->needs.items[i]);
            if (!is_read_for(wait, arena, member, scope, is_late)) return false;
        }
    }
    return true;
}

/* Watches are not ordered across kinds, and one may have died silently. So all is listed again
 * before a failure is reported, and its cause is then the real one. */
static bool confirm_failure(ks_wait *wait, ks_round *round) {
    wait->failing_since = ks_earlier(wait->failing_since, round->now);
    bool has_tried = ks_has_tried_all(wait, round, wait->failing_since);
    double limit = wait->failing_since + GRACE_SECONDS_FOR_CAUSE;
    if (round->now >= limit) return knows_causes(wait, round->arena, true);
    round->due = ks_earlier(round->due, limit);
    return has_tried && knows_causes(wait, round->arena, false);
}

/* The seconds by which a late wait may overrun, whatever is still under way. */
static double overrun(const ks_wait *wait, ks_arena *arena, ks_ending code) {
    if (wait->timeout == 0 && wait->request_timeout > 0) return wait->request_timeout;
    double slowest = 0;
    KS_EACH_IN_INDEX(const ks_scope, scope, &wait->store->scopes) {
        if (ks_is_followed(scope))
            slowest = ks_later(slowest, wait->freshness_of(arena, scope).list_time);
    }
    return GRACE_SECONDS + (code ? LISTS_IN_A_PROOF : 1) * slowest;
}

static bool is_any_stable_by(const ks_wait *wait, double time) {
    KS_EACH_IN_RING(const ks_goal, goal, &wait->goals, tracked.listed) {
        if (goal->is_unstable && goal->stable_at <= time) return true;
    }
    return false;
}

/* At the deadline all is read once more, so that a dead watch does not hide a success. */
static bool confirm_timeout(ks_wait *wait, ks_round *round, ks_ending code) {
    if (wait->final_list_time == KS_NEVER) {
        wait->final_list_time = round->now;
        ks_relist_since(round, (ks_scopes){0}, round->now, wait->timeout > 0);
    }
    double limit = wait->final_list_time + overrun(wait, round->arena, code);
    round->due = ks_earlier(round->due, limit);
    bool is_busy = !ks_has_tried_all(wait, round, wait->final_list_time) ||
                   round->has_late_targets ||
                   (!code && wait->timeout > 0 && is_any_stable_by(wait, limit)) ||
                   (code == KS_ENDS_OK && ks_is_proof_under_way(wait, round)) ||
                   (code > KS_ENDS_OK && !ks_has_tried_all(wait, round, wait->failing_since));
    return !is_busy || round->now >= limit;
}

static ks_ending confirm(ks_wait *wait, ks_round *round, ks_ending code) {
    if (code <= KS_ENDS_OK) wait->failing_since = KS_NEVER;
    if (code == KS_ENDS_OK && ks_advance_proof(wait, round)) {
        round->due = round->now;
        return ks_admit_successors(wait) ? KS_NO_ENDING : code;
    }
    if (code > KS_ENDS_OK && confirm_failure(wait, round)) {
        if (!wait->keeps_going) return code;
        ks_conclude_members(wait, wait->failing_since);
        wait->failing_since = KS_NEVER;
        round->due = round->now;
        return KS_NO_ENDING;
    }
    if (!wait->is_past_deadline || !confirm_timeout(wait, round, code)) return KS_NO_ENDING;
    return code > KS_ENDS_OK ? code : KS_ENDS_TIMEOUT;
}

/* Until the lists are in, a cause may only seem to be absent or unknown. */
static void time_news(ks_wait *wait, ks_round *round) {
    bool is_calm = round->is_settled && !round->has_late_targets && wait->failing_since == KS_NEVER;
    wait->unsettled_since = is_calm ? KS_NEVER : ks_earlier(wait->unsettled_since, round->now);
    double limit = wait->unsettled_since + GRACE_SECONDS;
    round->has_news = is_calm || round->now >= limit;
    if (!round->has_news) round->due = ks_earlier(round->due, limit);
}

ks_ending ks_settle(ks_wait *wait, ks_round *round) {
    bool is_gated = wait->gate.stage != KS_NO_COMMAND;
    ks_ending code = ks_decide_wait(wait);
    round->due = wait->earliest;
    code = is_gated ? ks_advance_gate(wait, round) : confirm(wait, round, code);
    if (code || wait->is_past_deadline || (!is_gated && round->due <= round->now)) return code;
    round->due = ks_earlier(round->due, wait->deadline);
    time_news(wait, round);
    return KS_NO_ENDING;
}
