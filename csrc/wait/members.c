/* Which objects are a goal's members, as changes come. */
#include "wait/judge.h"

#include "base/format.h"
#include "model/lookup.h"
#include "wait/count.h"
#include "wait/delays.h"

static uint64_t hash_of(const ks_goal *goal, int64_t change_id) {
    return ks_mix((uintptr_t)goal, (uint32_t)change_id);
}

ks_goal_member *ks_member_of(const ks_wait *wait, const ks_goal *goal, int64_t change_id) {
    ks_goal_member *member = ks_index_find(&wait->member_index, hash_of(goal, change_id));
    while (member && (member->goal != goal || member->change.id != change_id))
        member = ks_index_find_next(&wait->member_index, member);
    return member;
}

void ks_free_member_contents(void *item) {
    ks_goal_member *member = item;
    ks_release(member->change.record);
    ks_release(member->change.before);
    free(member->change.needs.items);
}

void ks_delete_member(ks_wait *wait, ks_goal_member *member) {
    ks_free_member_contents(member);
    ks_index_delete(&wait->member_index, member);
}

void ks_keep_scopes(ks_arena *arena, ks_scopes *kept, ks_scopes scopes) {
    size_t size = scopes.count * sizeof(ks_scope *);
    ks_scope **copy = size ? memcpy(ks_allocated(arena, malloc(size)), scopes.items, size) : NULL;
    free(kept->items);
    *kept = (ks_scopes){copy, scopes.count};
}

static void take_change(ks_arena *arena, ks_goal_member *member, ks_goal_change change) {
    ks_keep_scopes(arena, &member->change.needs, change.needs);
    ks_assign(&member->change.record, change.record);
    ks_assign(&member->change.before, change.before);
    change.needs = member->change.needs;
    member->change = change;
}

/* It is dirty one last time, so that the caller hears of it. */
static void discard(ks_goal_member *member) {
    ks_unlink_tracked(&member->tracked);
    ks_ring_remove(&member->ending);
    ks_queue(&member->tracked);
    member->goal = NULL;
}

static void set_successor(ks_goal *goal, ks_goal_member *member) {
    if (goal->successor && goal->successor != member) discard(goal->successor);
    goal->successor = member;
}

/* Which pods count turns on their Job. */
static void note_membership(const ks_goal *goal) {
    if (goal->parent && goal->parent->count) ks_queue(&goal->parent->tracked);
}

static void remove_member(ks_wait *wait, ks_goal *goal, ks_goal_member *member) {
    goal->size--;
    goal->done -= member->judgement.is_done || member->is_concluded;
    discard(member);
    note_membership(goal);
    /* Its release has lost sight of it. */
    if (goal->terms.is_explanatory) ks_queue(&goal->tracked);
    if (goal->terms.has_name || goal->terms.awaits_deletion) return;
    /* Another kind may have gained a member meanwhile, and watches are not ordered across kinds. */
    if (goal->peer.next != goal->peer.previous) wait->skips++;
    double delay = ks_controller_of(&member->change.record->object) ? KS_REPLACEMENT_DELAY : 0;
    goal->stability_delay =
        ks_later(goal->stability_delay, ks_later(delay, goal->terms.stable_for));
    ks_queue(&goal->tracked);
}

void ks_clear_goal(ks_wait *wait, ks_goal *goal) {
    for (ks_goal_member *member; (member = ks_ring_next(&goal->members));)
        remove_member(wait, goal, member);
    set_successor(goal, NULL);
    goal->peers->has_appeared = false;
}

static bool has_ended_well(const ks_goal_member *member) {
    const ks_judgement *judgement = &member->judgement;
    return member->change.has_finished &&
           (judgement->is_final ? judgement->is_done : member->change.is_current);
}

/* A new object of a name replaces a run that succeeded, and whatever a deploy has deleted. Any
 * other deletion ends the wait. */
static void add_member(ks_wait *wait, ks_goal *goal, ks_goal_member *member) {
    ks_goal_member *current = goal->terms.has_name ? ks_ring_next(&goal->members) : NULL;
    if (current && current->change.is_deleted) {
        set_successor(goal, member);
        if (!wait->is_held && !goal->terms.is_explanatory && !has_ended_well(current)) return;
        remove_member(wait, goal, current);
    }
    if (goal->successor == member) goal->successor = NULL;
    ks_ring_add(&goal->members, &member->tracked.listed);
    ks_queue(&member->tracked);
    goal->size++;
    goal->peers->has_appeared = true;
    if (goal->peers->follower) ks_queue(&goal->tracked);
    note_membership(goal);
}

bool ks_admit_successors(ks_wait *wait) {
    bool has_any = false;
    KS_EACH_IN_RING(ks_goal, goal, &wait->goals, tracked.listed) {
        if (!goal->successor) continue;
        add_member(wait, goal, goal->successor);
        ks_review_goal(wait, goal);
        has_any |= !goal->successor;
    }
    return has_any;
}

/* A later object of the same name is not the one that was to go, nor the same run of a hook. */
static bool admits(ks_goal *goal, int64_t id) {
    if (goal->is_fatally_absent) return false;
    if (!goal->terms.has_name || !(goal->terms.awaits_deletion || goal->terms.is_hook)) return true;
    if (!ks_has(goal->first_id)) goal->first_id = ks_int_of(id);
    return ks_or(goal->first_id, 0) == id;
}

/* What a command deletes says nothing of what it deploys, unless it has ended meanwhile. */
static bool is_cleared_by_command(const ks_wait *wait, const ks_goal_member *member) {
    return wait->is_held && member->change.is_deleted && member->was_before_command &&
           (member->had_finished_before_command || !member->change.has_finished);
}

/* A member that stays has the goal reviewed when it is judged. */
static ks_goal_member *observe_member(ks_wait *wait, ks_arena *arena, ks_goal *goal,
                                      const ks_goal_change *change, bool is_meant) {
    ks_goal_member *member = ks_member_of(wait, goal, change->id);
    if (!member) {
        if (!change->is_new || !is_meant || !admits(goal, change->id)) return NULL;
        member = ks_new_tracked(wait, arena, &wait->member_index, hash_of(goal, change->id),
                                sizeof *member);
        ks_ring_init(&member->ending, member);
        take_change(arena, member, *change);
        member->tracked.queue = &wait->dirty;
        member->goal = goal;
        add_member(wait, goal, member);
        return member;
    }
    if (member->is_concluded) return NULL;
    take_change(arena, member, *change);
    if (member == goal->successor) return member;
    ks_queue(&member->tracked);
    if (change->has_left || is_cleared_by_command(wait, member)) {
        if (!change->has_left && goal->terms.has_name) goal->peers->has_appeared = false;
        remove_member(wait, goal, member);
        ks_review_goal(wait, goal);
    }
    return member;
}

ks_goal_member *ks_observe(ks_wait *wait, ks_arena *arena, ks_goal *goal,
                           const ks_goal_change *change, bool is_meant) {
    wait->skips += change->may_skip;
    if (goal->count) {
        ks_observe_for_count(wait, arena, goal, change);
        return NULL;
    }
    if (change->role == KS_FOR_NAMESPACE) {
        if (change->answered) goal->peers->namespace_scope = change->answered;
        if (change->record) goal->peers->namespace_exists = !change->is_deleted;
    } else if (change->role == KS_FOR_EVENTS) {
        goal->has_events |= change->answered != NULL;
        if (change->record)
            ks_remember(arena, &goal->events, ks_key_to_remember(arena, change->record), change);
    } else if (change->answered) {
        goal->scope = change->answered;
        note_membership(goal);
    } else if (change->role == KS_FOR_REVISIONS) {
        goal->is_stale = true;
        ks_review_goal(wait, goal);
    } else {
        return observe_member(wait, arena, goal, change, is_meant);
    }
    ks_queue(&goal->tracked);
    return NULL;
}

typedef struct {
    ks_text key;
    ks_goal_member *member;
} keyed_member;

static int key_order(const void *left, const void *right) {
    return ks_alphabetical_order(((const keyed_member *)left)->key,
                                 ((const keyed_member *)right)->key);
}

ks_goal_members ks_sorted_members(ks_arena *arena, const ks_goal *goal) {
    keyed_member *keyed = ks_allocate(arena, goal->size * sizeof *keyed);
    ks_goal_members members = {ks_allocate(arena, goal->size * sizeof(ks_goal_member *)), 0};
    KS_EACH_IN_RING(ks_goal_member, member, &goal->members, tracked.listed) {
        const ks_metadata *meta = &member->change.record->object.meta;
        ks_text key = ks_format(arena, "%t/%t %t %d", meta->namespace, meta->name, meta->uid,
                                member->change.id);
        keyed[members.count++] = (keyed_member){key, member};
    }
    if (members.count > 1) qsort(keyed, members.count, sizeof *keyed, key_order);
    for (size_t i = 0; i < members.count; i++) members.items[i] = keyed[i].member;
    return members;
}
