/* A wait beside the command that deploys. The command starts once the targets are watched. Nothing
 * ends the wait until it has ended, and all has been read again. */
#include "wait/proof.h"

/* For the lists before the command and after it, however short the timeout. */
enum { LEAST_SECONDS_FOR_LISTS = 10 };

static void start_command(ks_wait *wait, ks_round *round) {
    KS_EACH_IN_RING(ks_goal, goal, &wait->goals, tracked.listed) {
        KS_EACH_IN_RING(ks_goal_member, member, &goal->members, tracked.listed) {
            member->was_before_command = true;
            member->had_finished_before_command = member->change.has_finished;
        }
    }
    wait->gate.stage = KS_DURING_COMMAND;
    round->starts_command = true;
}

void ks_end_command(ks_wait *wait, double now, ks_ending code) {
    wait->gate = (ks_gate){KS_AFTER_COMMAND, now, code};
}

static bool are_goals_known(const ks_wait *wait) {
    KS_EACH_IN_RING(const ks_goal, goal, &wait->goals, tracked.listed) {
        if (!ks_is_goal_known(goal)) return false;
    }
    return true;
}

/* No target may be judged as it was before the command. Any verdict reads their relatives again. */
static bool are_targets_fresh(const ks_wait *wait, ks_arena *arena) {
    KS_EACH_IN_INDEX(const ks_scope, scope, &wait->store->scopes) {
        if (ks_is_followed(scope) && wait->freshness_of(arena, scope).has_targets &&
            !ks_is_confirmed(wait, arena, scope, wait->gate.since))
            return false;
    }
    KS_EACH_IN_RING(const ks_goal, goal, &wait->unresolved, unresolved) {
        if (goal->lookup.is_absent && goal->lookup.tried < wait->gate.since) return false;
    }
    return true;
}

static bool is_read_again(const ks_wait *wait, ks_round *round) {
    return ks_has_tried_all(wait, round, wait->gate.since) && !round->has_late_targets &&
           (wait->gate.code || are_targets_fresh(wait, round->arena));
}

/* After a failure, all is read once more, since what was read may bring further goals. */
static void stop_holding(ks_wait *wait) {
    wait->is_held = false;
    KS_EACH_IN_RING(ks_goal, goal, &wait->goals, tracked.listed) ks_queue(&goal->tracked);
    if (wait->gate.code) return;
    wait->gate.stage = KS_NO_COMMAND;
    wait->deadline = wait->gate.since + wait->timeout;
}

ks_ending ks_advance_gate(ks_wait *wait, ks_round *round) {
    const ks_gate gate = wait->gate;
    if (gate.stage == KS_DURING_COMMAND) return KS_NO_ENDING;
    bool is_ready = gate.stage == KS_BEFORE_COMMAND ? round->is_settled && are_goals_known(wait)
                                                    : is_read_again(wait, round);
    double limit = gate.since + ks_later(LEAST_SECONDS_FOR_LISTS, gate.code ? 0 : wait->timeout);
    if (!is_ready && round->now < limit) {
        round->due = ks_earlier(round->due, limit);
        return KS_NO_ENDING;
    }
    if (!is_ready || !wait->is_held) return gate.code ? gate.code : KS_ENDS_TIMEOUT;
    gate.stage == KS_BEFORE_COMMAND ? start_command(wait, round) : stop_holding(wait);
    round->due = round->now;
    return KS_NO_ENDING;
}
