#include "wait/absence.h"

#include "base/format.h"
#include "wait/proof.h"

void ks_follow_namespace(ks_arena *arena, ks_goal *goal, ks_errands *errands) {
    ks_peers *peers = goal->peers;
    if (peers->has_appeared && peers->follower) {
        ks_follow(arena, errands, (ks_following){peers->follower, .role = KS_FOR_NAMESPACE});
        peers->follower = NULL;
        peers->namespace_scope = NULL;
        peers->namespace_exists = false;
    }
    bool is_auxiliary = goal->terms.is_guard || goal->terms.is_explanatory;
    if (peers->has_appeared || is_auxiliary || !ks_is_goal_known(goal)) return;
    KS_EACH_IN_RING(ks_goal, peer, &peers->goals, peer) {
        if (peers->follower || peer->lookup.namespace.size == 0) continue;
        ks_selector named = {.name = peer->lookup.namespace};
        ks_follow(arena, errands,
                  (ks_following){peer, KS_FOR_NAMESPACE, "Namespace", .selector = named});
        peers->follower = peer;
    }
}

static bool lacks_namespace(const ks_wait *wait, const ks_peers *peers) {
    if (peers->has_appeared || !peers->follower || !peers->namespace_scope) return false;
    if (wait->is_of_dump)
        return !ks_store_has_namespace(wait->store, peers->follower->lookup.namespace);
    return !peers->namespace_exists && peers->namespace_scope->coverage == KS_LISTED;
}

static bool is_fatal(const ks_wait *wait, const ks_goal *goal) {
    const ks_goal_terms *terms = &goal->terms;
    /* A mistyped kind must not pass for a deleted one. */
    bool is_doubtful =
        goal->lookup.is_unrecorded || (goal->lookup.is_absent && !terms->has_api_version);
    if (terms->awaits_deletion && is_doubtful) return true;
    bool may_be_empty = terms->awaits_deletion || terms->least_size == 0;
    /* A dump may have been saved for another namespace. */
    bool is_strict = terms->is_strict || (terms->awaits_deletion && wait->is_of_dump);
    if (is_strict && may_be_empty && lacks_namespace(wait, goal->peers)) return true;
    if (!terms->must_exist || terms->expires) return false;
    return !goal->lookup.demanded || (!goal->peers->has_appeared && terms->least_size > 0);
}

void ks_judge_absence(ks_wait *wait, ks_goal *goal) {
    if (wait->is_held || !ks_is_goal_known(goal)) return;
    KS_EACH_IN_RING(ks_goal, peer, &goal->peers->goals, peer) {
        if (!peer->is_absence_judged) peer->is_fatally_absent = is_fatal(wait, peer);
        peer->is_absence_judged = true;
        wait->has_absent_target |= peer->is_fatally_absent;
    }
}

static ks_absence in_progress(const char *reason, ks_text message) {
    return (ks_absence){true, "InProgress", reason, message, .is_done = false};
}

static ks_absence state_of(ks_arena *arena, const ks_goal *goal, bool has_no_namespace) {
    const ks_absence none = {0}, not_found = {.is_any = true};
    const ks_text no_match = ks_text_of("Nothing matches");
    if (!ks_is_goal_known(goal))
        return goal->size ? none : in_progress("NotObserved", (ks_text){0});
    if (goal->is_fatally_absent && goal->size == 0) return not_found;
    if (goal->terms.awaits_deletion) {
        const ks_absence deleted = {true, NULL, "Deleted", ks_text_of("Deleted"), .is_done = true};
        return goal->size ? none : deleted;
    }
    if (!goal->lookup.demanded) return not_found;
    size_t size = ks_total_size(goal), least = goal->terms.least_size;
    if (size >= least && has_no_namespace) {
        bool is_first = goal == ks_ring_next(&goal->peers->goals);
        return (ks_absence){is_first, .message = no_match, .is_done = true};
    }
    if (size >= least) {
        bool is_held = goal->is_unstable && goal->terms.stable_for > 0;
        return is_held ? in_progress("NotStable", ks_text_of("A member has just left")) : none;
    }
    if (size > 0) {
        return in_progress("TooFewMembers", ks_format(arena, "%d of at least %d match",
                                                      (int64_t)size, (int64_t)least));
    }
    if (goal->terms.has_name || has_no_namespace) return not_found;
    return (ks_absence){true, .message = no_match};
}

ks_absence ks_absence_of(const ks_wait *wait, ks_arena *arena, const ks_goal *goal) {
    bool has_no_namespace = lacks_namespace(wait, goal->peers);
    ks_absence absence = state_of(arena, goal, has_no_namespace);
    if (has_no_namespace) absence.namespace = goal->peers->follower->lookup.namespace;
    if (!absence.is_any || absence.reason) return absence;
    absence.has_never_appeared =
        goal->is_fatally_absent || !goal->scope ||
        (!goal->peers->has_appeared && ks_shows_absence(wait, arena, goal->scope));
    return absence;
}
