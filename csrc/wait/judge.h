/* Decides whether a wait is over, from its goals, the changes that it was given, and the time. It
 * does no I/O and reads no clock, and a change costs the same however many targets there are.
 *
 * Its caller gives it a query's changes, judges each member that is then dirty and advances each
 * goal that is pending, until there is none of either. Then it asks for a decision. */
#ifndef KS_WAIT_JUDGE_H
#define KS_WAIT_JUDGE_H

#include "wait/goal.h"

/* How fresh a scope is, which only what fills the store can know. */
typedef struct {
    double confirmed;   /* when the last list began that it is at least as new as */
    double tried;       /* when the last list began that has ended, well or not */
    double list_time;   /* how long a list of it takes */
    bool has_targets;   /* and not only their relatives */
    const void *stream; /* the same for scopes whose changes come in one order */
} ks_freshness;

typedef struct {
    bool has_begun;   /* and no goal has been unmet since */
    double since;     /* when this round began */
    ks_scopes scopes; /* that it reads again */
    uint64_t skips;   /* the judge's, when this round began */
    int rounds_left;  /* of those that skip no state */
    int samples;      /* how many rounds in a row may have skipped one */
} ks_proof;

typedef struct {
    enum { KS_NO_COMMAND, KS_BEFORE_COMMAND, KS_DURING_COMMAND, KS_AFTER_COMMAND } stage;
    double since;   /* when the wait began, and then when the command ended */
    ks_ending code; /* that the wait ends with, whatever its targets say */
} ks_gate;

/* Set the fields down to the first gap, and call ks_start_wait. Its functions raise through their
 * arena, and it can then still be read and freed. */
typedef struct {
    ks_store *store;
    ks_freshness (*freshness_of)(ks_arena *arena, const ks_scope *scope);
    bool is_of_dump;
    bool keeps_going;          /* a failed member is concluded, and does not end the wait */
    bool is_held;              /* a command is yet to do its work, so nothing has gone for good */
    bool may_override_failure; /* the policy may, once it knows the cause */
    double timeout;            /* with 0, it lists once */
    double request_timeout;    /* 0 for a source that makes no requests */

    ks_index goal_index, member_index, peers_index, part_index;
    ks_ring goals, pending, unresolved; /* the last are pending at every decision */
    ks_ring dirty, ending, concluded;   /* of members */
    ks_ring timed, touched;             /* of both; touched since the last news */
    int64_t last_id;
    size_t met;      /* how many goals are met */
    uint64_t skips;  /* how many changes may have skipped a state */
    double earliest; /* no timer is due before this */
    bool is_met;     /* every goal was at the last decision, and has been since */
    bool depends_on_time, has_absent_target, is_past_deadline;
    size_t lost_evidence; /* how many goals and members have lost theirs */
    bool has_evidence_at_risk;
    ks_gate gate;
    ks_proof proof;
    double deadline;
    double failing_since;   /* since when it has had a code other than ok */
    double final_list_time; /* when the deadline was noticed, and the final lists began */
    double unsettled_since; /* since when news has been held back */
} ks_wait;

/* judge.c */

void ks_start_wait(ks_wait *wait, double now);
void ks_wait_free(ks_wait *wait);

void *ks_new_tracked(ks_wait *wait, ks_arena *arena, ks_index *index, uint64_t hash, size_t size);

/* Takes it out of all lists. */
void ks_unlink_tracked(ks_tracked *tracked);
void ks_set_timer(ks_wait *wait, ks_tracked *tracked, double due);

/* Makes a goal pending, or a member dirty. */
static inline void ks_queue(ks_tracked *tracked) { ks_ring_add(tracked->queue, &tracked->queued); }

static inline void ks_note_unmet(ks_wait *wait) { wait->is_met = wait->proof.has_begun = false; }

/* Notes whether a goal is met, and its peers and any count that it guards. */
void ks_review_goal(ks_wait *wait, ks_goal *goal);

/* Comes first in a decision. At the deadline every timer runs, since some delays end with it. */
void ks_run_timers(ks_wait *wait, double now, bool is_past_deadline);

void ks_note_judgement(ks_wait *wait, ks_goal_member *member, ks_judgement judgement, double now);

/* Comes last. That every goal seems met is yet to be proven, and any other code to be confirmed. */
ks_ending ks_decide_wait(ks_wait *wait);

/* Stops judging the members that had a code by a time. They keep it, and the wait goes on. */
void ks_conclude_members(ks_wait *wait, double time);

/* Adds what was concluded to how the wait has ended. */
ks_ending ks_final_ending(const ks_wait *wait, ks_ending code);

/* evidence.c */

void ks_note_evidence(ks_wait *wait, ks_goal_member *member);

/* Whether a capture should keep the present state, given the members judged since the last call. */
bool ks_take_evidence_at_risk(ks_wait *wait);

/* goal.c */

/* It comes after `predecessor`, or else last. `peer` may be NULL too. */
ks_goal *ks_add_goal(ks_wait *wait, ks_arena *arena, ks_goal_terms terms, ks_goal *peer,
                     ks_goal *predecessor);
void ks_remove_goal(ks_wait *wait, ks_goal *goal);
ks_goal *ks_goal_with(const ks_wait *wait, int64_t id);
void ks_free_goal_contents(void *item);

/* Acts on a goal's lookup, lists and timer. */
ks_errands ks_advance_goal(ks_wait *wait, ks_arena *arena, ks_goal *goal, ks_kind_lookup lookup,
                           double now);

/* Whether all of its target's members have been seen, so that having none means there are none. */
bool ks_is_goal_known(const ks_goal *goal);
bool ks_is_goal_met(const ks_wait *wait, const ks_goal *goal);

/* Its members over all of its target's kinds, of which one may be named twice. */
size_t ks_total_size(const ks_goal *goal);

/* If a wide scope is refused, its members are stale until a narrower one has answered. */
ks_scope *ks_scope_of_goal(const ks_goal *goal);

/* members.c */

/* Returns the member or successor that has taken the change, or NULL. An object that is new to the
 * store can become one only if the target means it. */
ks_goal_member *ks_observe(ks_wait *wait, ks_arena *arena, ks_goal *goal,
                           const ks_goal_change *change, bool is_meant);

ks_goal_member *ks_member_of(const ks_wait *wait, const ks_goal *goal, int64_t change_id);

/* Leaves a goal as if it had never had a member. */
void ks_clear_goal(ks_wait *wait, ks_goal *goal);

/* Adds the objects that took failed members' names, once the policy has accepted those failures.
 * Returns whether there were any. */
bool ks_admit_successors(ks_wait *wait);

/* For one that has been removed, once the caller has been told. */
void ks_delete_member(ks_wait *wait, ks_goal_member *member);
void ks_free_member_contents(void *item);

typedef KS_LIST(ks_goal_member *) ks_goal_members;

/* By namespace and name. */
ks_goal_members ks_sorted_members(ks_arena *arena, const ks_goal *goal);

/* Copies scopes to the heap, in place of what was there. */
void ks_keep_scopes(ks_arena *arena, ks_scopes *kept, ks_scopes scopes);

#endif
