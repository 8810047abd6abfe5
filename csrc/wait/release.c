#include "wait/release.h"

#include "base/format.h"

ks_release_part *ks_find_part(const ks_wait *wait, const ks_goal *release, ks_text key) {
    ks_release_part *part = ks_index_find(&wait->part_index, ks_hash(key, (uintptr_t)release));
    while (part && (part->release != release || !ks_same(part->key, key)))
        part = ks_index_find_next(&wait->part_index, part);
    return part;
}

ks_release_part *ks_add_part_of(ks_wait *wait, ks_arena *arena, const ks_goal *release,
                                ks_text key) {
    ks_release_part *part = ks_find_part(wait, release, key);
    if (part) return part;
    uint64_t hash = ks_hash(key, (uintptr_t)release);
    part = ks_allocated(arena, ks_index_add(&wait->part_index, hash, sizeof *part + key.size));
    *part = (ks_release_part){part->link, ++wait->last_id, release, .key = key};
    ks_move_texts((ks_text *[]){&part->key, NULL}, part + 1);
    return part;
}

void ks_join_release(ks_goal *goal, ks_goal *release, ks_release_part *part) {
    goal->parent = release;
    goal->part = part;
    *ks_goal_of_part(part, &goal->terms) = goal;
}

static bool is_part_of(const ks_goal *goal, const ks_goal *release) {
    return goal->part && goal->parent == release;
}

bool ks_renew_release(ks_wait *wait, ks_goal *release) {
    KS_EACH_IN_RING(const ks_goal_member, member, &wait->concluded, ending) {
        if (member->goal == release || is_part_of(member->goal, release)) return false;
    }
    KS_EACH_IN_RING(const ks_goal, goal, &wait->goals, tracked.listed) {
        if (is_part_of(goal, release) && goal->is_fatally_absent) return false;
    }
    KS_EACH_IN_RING(ks_goal, goal, &wait->goals, tracked.listed) {
        if (is_part_of(goal, release)) goal->is_obsolete = true;
    }
    ks_clear_goal(wait, release);
    return true;
}

void ks_set_moving_on(ks_wait *wait, ks_goal *release, bool is_moving_on) {
    bool begins = is_moving_on && !release->is_moving_on;
    release->is_moving_on = is_moving_on;
    if (!begins) return;
    KS_EACH_IN_RING(ks_goal, goal, &wait->goals, tracked.listed) {
        if (is_part_of(goal, release) && !goal->terms.is_hook) goal->is_present = false;
    }
}

/* Watches are not ordered across kinds, so a pod may be seen to go before what took it away is. */
static bool has_lost_its_pod(const ks_release_part *part, const ks_goal_member *member) {
    const ks_judgement *now = &member->judgement;
    if (now->has_cause || now->is_done || now->has_suspect) return false;
    bool was_edited =
        part->kept.generation.biased != member->change.record->object.meta.generation.biased;
    return part->kept.has_suspect || (part->kept.has_cause && was_edited);
}

const ks_goal_member *ks_sight_part(ks_goal *goal) {
    ks_release_part *part = goal->part;
    if (!part || part->suspect != goal || (goal->parent->is_moving_on && !goal->terms.is_hook))
        return NULL;
    ks_queue(&goal->parent->tracked);
    goal->is_present = false;
    const ks_goal_member *member = ks_ring_next(&goal->members);
    if (!member || !member->is_judged) return NULL;
    if (member->judgement.is_going && !member->change.has_finished) return NULL;
    goal->is_present = !member->change.is_deleted && !member->change.before;
    if (has_lost_its_pod(part, member)) return NULL;
    part->kept.has_cause = member->judgement.has_cause;
    part->kept.has_suspect = member->judgement.has_suspect;
    part->kept.generation = member->change.record->object.meta.generation;
    return member;
}

const ks_goal_member *ks_present_member(const ks_release_part *part) {
    const ks_goal *goal = part->suspect;
    const ks_goal_member *member = goal && goal->is_present ? ks_ring_next(&goal->members) : NULL;
    return member && member->is_judged ? member : NULL;
}

void ks_advance_expiring(ks_arena *arena, ks_goal *goal, ks_errands *errands) {
    if (!goal->scope || goal->peers->has_appeared) return;
    errands->needs_stand_in = goal->has_events;
    if (goal->follows_events) return;
    goal->follows_events = true;
    ks_selector about = {.namespace = goal->lookup.namespace,
                         .fields = ks_format(arena, "involvedObject.name=%t", goal->lookup.name)};
    ks_follow(arena, errands, (ks_following){goal, KS_FOR_EVENTS, "Event", .selector = about});
}
