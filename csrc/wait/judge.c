/* What is left to do before a decision, the timers, and the decision itself. */
#include "wait/judge.h"

#include "wait/count.h"

void ks_start_wait(ks_wait *wait, double now) {
    ks_ring_init(&wait->goals, NULL);
    ks_ring_init(&wait->pending, NULL);
    ks_ring_init(&wait->unresolved, NULL);
    ks_ring_init(&wait->dirty, NULL);
    ks_ring_init(&wait->ending, NULL);
    ks_ring_init(&wait->concluded, NULL);
    ks_ring_init(&wait->timed, NULL);
    ks_ring_init(&wait->touched, NULL);
    wait->earliest = wait->failing_since = wait->final_list_time = wait->unsettled_since = KS_NEVER;
    wait->deadline = wait->is_held ? KS_NEVER : now + wait->timeout;
    if (wait->is_held) wait->gate = (ks_gate){KS_BEFORE_COMMAND, .since = now};
}

void ks_wait_free(ks_wait *wait) {
    ks_index_free(&wait->member_index, ks_free_member_contents);
    ks_index_free(&wait->goal_index, ks_free_goal_contents);
    ks_index_free(&wait->peers_index, NULL);
    ks_index_free(&wait->part_index, NULL);
    free(wait->proof.scopes.items);
    *wait = (ks_wait){0};
}

void *ks_new_tracked(ks_wait *wait, ks_arena *arena, ks_index *index, uint64_t hash, size_t size) {
    ks_tracked *tracked = ks_allocated(arena, ks_index_add(index, hash, size));
    tracked->id = ++wait->last_id;
    ks_ring_init(&tracked->listed, tracked);
    ks_ring_init(&tracked->queued, tracked);
    ks_ring_init(&tracked->timed, tracked);
    ks_ring_init(&tracked->touched, tracked);
    return tracked;
}

void ks_unlink_tracked(ks_tracked *tracked) {
    ks_ring_remove(&tracked->listed);
    ks_ring_remove(&tracked->queued);
    ks_ring_remove(&tracked->timed);
    ks_ring_remove(&tracked->touched);
}

void ks_set_timer(ks_wait *wait, ks_tracked *tracked, double due) {
    tracked->due = due;
    due < KS_NEVER ? ks_ring_add(&wait->timed, &tracked->timed) : ks_ring_remove(&tracked->timed);
    wait->earliest = ks_earlier(wait->earliest, due);
}

void ks_run_timers(ks_wait *wait, double now, bool is_past_deadline) {
    for (ks_goal *goal; (goal = ks_ring_take(&wait->unresolved));) ks_queue(&goal->tracked);
    if (is_past_deadline && !wait->is_past_deadline) now = KS_NEVER;
    wait->is_past_deadline = is_past_deadline;
    if (now < wait->earliest) return;
    wait->earliest = KS_NEVER;
    for (ks_tracked *tracked = ks_ring_next(&wait->timed), *next; tracked; tracked = next) {
        next = ks_ring_next(&tracked->timed);
        if (tracked->due <= now) {
            ks_queue(tracked);
            tracked->due = KS_NEVER;
            wait->depends_on_time = true;
        }
        ks_set_timer(wait, tracked, tracked->due);
    }
}

static void review_one(ks_wait *wait, ks_goal *goal) {
    wait->met -= goal->is_met;
    goal->is_met = goal->count ? ks_is_count_met(goal->count) : ks_is_goal_met(wait, goal);
    wait->met += goal->is_met;
    if (!goal->is_met) ks_note_unmet(wait);
    ks_ring_add(&wait->touched, &goal->tracked.touched);
}

void ks_review_goal(ks_wait *wait, ks_goal *goal) {
    KS_EACH_IN_RING(ks_goal, peer, &goal->peers->goals, peer) review_one(wait, peer);
    if (goal->parent && goal->parent->count) review_one(wait, goal->parent);
}

void ks_note_judgement(ks_wait *wait, ks_goal_member *member, ks_judgement judgement, double now) {
    if (judgement.code && !member->judgement.code) member->ending_since = now;
    judgement.code ? ks_ring_add(&wait->ending, &member->ending) : ks_ring_remove(&member->ending);
    member->goal->done -= member->judgement.is_done;
    member->goal->done += judgement.is_done;
    member->judgement = judgement;
    member->is_judged = true;
    ks_note_evidence(wait, member);
    wait->depends_on_time |= judgement.depends_on_time;
    ks_ring_add(&wait->touched, &member->tracked.touched);
    ks_set_timer(wait, &member->tracked, judgement.due);
    ks_review_goal(wait, member->goal);
}

static ks_ending worst_of(const ks_ring *members, ks_ending worst) {
    KS_EACH_IN_RING(const ks_goal_member, member, members, ending) {
        if (member->judgement.code > worst) worst = member->judgement.code;
    }
    return worst;
}

ks_ending ks_decide_wait(ks_wait *wait) {
    wait->is_met = wait->met == wait->goal_index.count;
    if (wait->is_met) return KS_ENDS_OK;
    bool is_absent = wait->has_absent_target && !wait->keeps_going;
    return worst_of(&wait->ending, is_absent ? KS_ENDS_NOT_FOUND : KS_NO_ENDING);
}

void ks_conclude_members(ks_wait *wait, double time) {
    for (ks_goal_member *member = ks_ring_next(&wait->ending), *next; member; member = next) {
        next = ks_ring_next(&member->ending);
        if (member->ending_since > time) continue;
        ks_ring_remove(&member->tracked.queued);
        ks_ring_remove(&member->tracked.timed);
        ks_ring_remove(&member->ending);
        ks_ring_add(&wait->concluded, &member->ending);
        member->is_concluded = true;
        member->goal->done += !member->judgement.is_done;
        ks_review_goal(wait, member->goal);
    }
}

ks_ending ks_final_ending(const ks_wait *wait, ks_ending code) {
    bool is_absent = wait->keeps_going && wait->has_absent_target && code < KS_ENDS_NOT_FOUND;
    return worst_of(&wait->concluded, is_absent ? KS_ENDS_NOT_FOUND : code);
}
