/* A goal: what is known of its kind and its namespace, and whether it is met. */
#include "wait/judge.h"

#include "wait/absence.h"
#include "wait/count.h"
#include "wait/release.h"

static uint64_t hash_of(int64_t id) { return ks_mix(0, (uint32_t)id); }

static ks_peers *new_peers(ks_wait *wait, ks_arena *arena) {
    ks_peers *peers = ks_allocated(
        arena, ks_index_add(&wait->peers_index, hash_of(wait->last_id), sizeof *peers));
    ks_ring_init(&peers->goals, NULL);
    return peers;
}

ks_goal *ks_add_goal(ks_wait *wait, ks_arena *arena, ks_goal_terms terms, ks_goal *peer,
                     ks_goal *predecessor) {
    ks_peers *peers = peer ? peer->peers : new_peers(wait, arena);
    ks_goal *goal =
        ks_new_tracked(wait, arena, &wait->goal_index, hash_of(wait->last_id + 1), sizeof *goal);
    goal->tracked.queue = &wait->pending;
    goal->terms = terms;
    goal->peers = peers;
    goal->stable_at = -KS_NEVER;
    goal->is_stale = terms.is_release;
    ks_ring_init(&goal->peer, goal);
    ks_ring_init(&goal->unresolved, goal);
    ks_ring_init(&goal->members, NULL);
    ks_ring_add(&peers->goals, &goal->peer);
    ks_ring_add(predecessor ? predecessor->tracked.listed.next : &wait->goals,
                &goal->tracked.listed);
    ks_queue(&goal->tracked);
    ks_note_unmet(wait);
    return goal;
}

void ks_free_goal_contents(void *item) {
    ks_goal *goal = item;
    free(goal->lookup_texts);
    ks_forget_all(&goal->events);
    ks_count_free(goal->count);
}

void ks_remove_goal(ks_wait *wait, ks_goal *goal) {
    ks_peers *peers = goal->peers;
    ks_clear_goal(wait, goal);
    ks_unlink_tracked(&goal->tracked);
    ks_ring_remove(&goal->peer);
    ks_ring_remove(&goal->unresolved);
    if (peers->follower == goal) peers->follower = NULL;
    if (!ks_ring_next(&peers->goals)) ks_index_delete(&wait->peers_index, peers);
    wait->met -= goal->is_met;
    ks_free_goal_contents(goal);
    ks_index_delete(&wait->goal_index, goal);
}

ks_goal *ks_goal_with(const ks_wait *wait, int64_t id) {
    ks_goal *goal = ks_index_find(&wait->goal_index, hash_of(id));
    while (goal && goal->tracked.id != id) goal = ks_index_find_next(&wait->goal_index, goal);
    return goal;
}

bool ks_is_goal_known(const ks_goal *goal) {
    const ks_peers *peers = goal->peers;
    if (peers->follower && !peers->namespace_scope && !peers->has_appeared) return false;
    KS_EACH_IN_RING(const ks_goal, peer, &peers->goals, peer) {
        if (!peer->scope && !peer->lookup.is_absent) return false;
    }
    return true;
}

size_t ks_total_size(const ks_goal *goal) {
    size_t total = 0;
    KS_EACH_IN_RING(const ks_goal, peer, &goal->peers->goals, peer) {
        if (!peer->repeats_kind) total += peer->size;
    }
    return total;
}

bool ks_is_goal_met(const ks_wait *wait, const ks_goal *goal) {
    if (goal->is_stale || !goal->is_absence_judged || !ks_is_goal_known(goal)) return false;
    if (goal->is_fatally_absent) return wait->keeps_going;
    if (goal->terms.is_guard || goal->terms.is_explanatory) return true;
    if (goal->done != goal->size) return false;
    if (goal->terms.awaits_deletion) return true;
    if (!goal->lookup.demanded || goal->is_unstable || goal->stability_delay > 0) return false;
    return ks_total_size(goal) >= goal->terms.least_size;
}

ks_scope *ks_scope_of_goal(const ks_goal *goal) {
    if (goal->scope && goal->scope->coverage == KS_LISTED) return goal->scope;
    return goal->lookup.demanded ? ks_serving_scope(goal->lookup.demanded) : NULL;
}

static void take_lookup(ks_arena *arena, ks_goal *goal, ks_kind_lookup lookup) {
    if (goal->lookup.demanded) return;
    ks_text *texts[] = {&lookup.key, &lookup.namespace, &lookup.name, NULL};
    goal->lookup_texts = ks_allocated(arena, realloc(goal->lookup_texts, ks_size_of(texts) + 1));
    ks_move_texts(texts, goal->lookup_texts);
    goal->lookup = lookup;
    if (!lookup.demanded) return;
    KS_EACH_IN_RING(const ks_goal, peer, &goal->peers->goals, peer) {
        goal->repeats_kind |= peer != goal && ks_same(peer->lookup.key, lookup.key);
    }
}

static void time_stability(ks_wait *wait, ks_goal *goal, double now) {
    if (goal->stability_delay > 0) {
        goal->stable_at = ks_later(goal->stable_at, now + goal->stability_delay);
        goal->stability_delay = 0;
    }
    goal->is_unstable = now < goal->stable_at;
    ks_set_timer(wait, &goal->tracked, goal->is_unstable ? goal->stable_at : KS_NEVER);
}

/* Its lookup may be out of date. */
static bool has_pending_peer(const ks_goal *goal) {
    KS_EACH_IN_RING(const ks_goal, peer, &goal->peers->goals, peer) {
        if (peer != goal && ks_is_in_ring(&peer->tracked.queued)) return true;
    }
    return false;
}

ks_errands ks_advance_goal(ks_wait *wait, ks_arena *arena, ks_goal *goal, ks_kind_lookup lookup,
                           double now) {
    ks_errands errands = {0};
    if (goal->count) {
        ks_advance_count(wait, arena, goal, &errands);
        return errands;
    }
    take_lookup(arena, goal, lookup);
    goal->lookup.demanded ? ks_ring_remove(&goal->unresolved)
                          : ks_ring_add(&wait->unresolved, &goal->unresolved);
    if (goal->terms.is_release) {
        /* It is judged once for all the parts that have changed. */
        ks_goal_member *member = ks_ring_next(&goal->members);
        if (member && !member->is_concluded) ks_queue(&member->tracked);
        if (goal->scope) goal->is_stale = false;
    }
    if (goal->terms.expires) ks_advance_expiring(arena, goal, &errands);
    time_stability(wait, goal, now);
    if (!has_pending_peer(goal)) {
        ks_follow_namespace(arena, goal, &errands);
        ks_judge_absence(wait, goal);
    }
    ks_review_goal(wait, goal);
    return errands;
}
