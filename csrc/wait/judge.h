/* Decides whether a wait is over, from its goals, the changes that it was given, and the time. It
 * does no I/O and reads no clock, and a change costs the same however many targets there are.
 *
 * Its caller gives it a query's changes, judges each member that is then dirty and advances each
 * goal that is pending, until there is none of either. Then it asks for a decision. */
#ifndef KS_WAIT_JUDGE_H
#define KS_WAIT_JUDGE_H

#include "base/ring.h"
#include "store/store.h"

#include <math.h>

/* Times are seconds on a monotonic clock. */
#define KS_NEVER HUGE_VAL

static inline double ks_earlier(double a, double b) { return a < b ? a : b; }
static inline double ks_later(double a, double b) { return a > b ? a : b; }

/* Of several, the last counts: running a wait again helps only if nothing has failed. */
typedef enum {
    KS_NO_ENDING,
    KS_ENDS_OK,
    KS_ENDS_ABORTED,
    KS_ENDS_TIMEOUT,
    KS_ENDS_NOT_FOUND,
    KS_ENDS_RETRY,
    KS_ENDS_GONE,
    KS_ENDS_FAILED,
} ks_ending;

/* What a goal and a member have in common. */
typedef struct {
    ks_link link;
    int64_t id;
    ks_ring listed; /* among the judge's goals, or its goal's members */
    ks_ring queued; /* in `queue`, while it is pending or dirty */
    ks_ring timed, touched;
    ks_ring *queue;
    double due; /* when time alone could change it */
} ks_tracked;

/* Why a goal follows one of the query's targets. */
typedef enum {
    KS_FOR_MEMBERS,
    KS_FOR_REVISIONS, /* a release's records, of which its one member is made */
    KS_FOR_NAMESPACE, /* while it has had no member */
    KS_FOR_EVENTS,    /* about its object, which has gone */
    KS_FOR_PODS,      /* to count; and likewise the rest */
    KS_FOR_JOBS,
    KS_FOR_CRON_JOB,
    KS_FOR_EVICTIONS,
} ks_role;

/* News of an object, or else that a scope has answered. */
typedef struct {
    ks_role role;
    ks_scope *answered;
    int64_t id; /* the object's, within its goal */
    ks_record *record, *before;
    ks_scopes needs;
    bool is_new, has_changed, may_skip, is_deleted, has_left, has_finished, is_current;
} ks_goal_change;

/* What the caller has made of a member. */
typedef struct {
    bool is_done, is_final, depends_on_time;
    ks_ending code;
    double due;
} ks_judgement;

typedef struct ks_goal_member {
    ks_tracked tracked;
    struct ks_goal *goal;  /* NULL once it is removed, and only waits for the caller to be told */
    ks_goal_change change; /* the latest. It owns the record and the needs, and has no `before` */
    ks_judgement judgement;
    ks_ring ending; /* among those that have a code, or those that are concluded */
    double ending_since;
    bool is_concluded; /* it keeps its code, while the wait goes on for others */
    bool was_before_command, had_finished_before_command;
} ks_goal_member;

/* The goals of one target. A selector has one for each kind, and they make up its count together.
 */
typedef struct {
    ks_link link;
    ks_ring goals;
    bool has_appeared;         /* one of them has had a member */
    struct ks_goal *follower;  /* until then, the one that follows their namespace */
    ks_scope *namespace_scope; /* once that has answered */
    bool namespace_exists;
} ks_peers;

typedef struct {
    bool is_release;      /* its one member stands for a revision, and its children are its parts */
    bool is_guard;        /* it need not be done, but ends the wait if it fails or goes */
    bool is_explanatory;  /* it need not be done, and only helps to explain another goal */
    bool has_name;        /* and so one member, where a selector has any */
    bool has_api_version; /* as a manifest has, whose kind is trusted */
    bool is_hook, awaits_deletion, must_exist, is_strict, has_criteria;
    size_t least_size;
    double stable_for;
} ks_goal_terms;

/* What has been found out about a goal's kind. */
typedef struct {
    bool is_absent;     /* the server has no such kind, as opposed to not having said */
    bool is_unrecorded; /* a dump has none of it, and may just have left it out */
    ks_scope *demanded; /* for its members, once the kind is known; and likewise the rest */
    ks_text key, namespace;
} ks_kind_lookup;

/* Which objects a wait is about, and how many there must be. */
typedef struct ks_goal {
    ks_tracked tracked;
    ks_goal_terms terms;
    ks_kind_lookup lookup;
    char *lookup_texts;
    struct ks_pod_count *count; /* if it counts pods, and has no members */
    struct ks_goal *parent;     /* that it serves */
    ks_peers *peers;
    ks_ring peer, unresolved, members;
    ks_scope *scope;           /* that has its members, once that has answered */
    size_t size, done;         /* how many members it has, and how many are done or concluded */
    ks_int first_id;           /* of the object that a name first meant */
    ks_goal_member *successor; /* a new object of the same name, not yet a member */
    double stability_delay;    /* what a member that has just left adds to `stable_at` */
    double stable_at;          /* it is not met before this; KS_NEVER if there is no such delay */
    bool is_met;
    bool is_stale;          /* a release's records have changed since its member was made */
    bool is_absence_judged; /* which happens once, when it is first known */
    bool is_fatally_absent; /* so it ends the wait */
} ks_goal;

/* How fresh a scope is, which only what fills the store can know. */
typedef struct {
    double confirmed;   /* when the last list began that it is at least as new as */
    double tried;       /* when the last list began that has ended, well or not */
    double list_time;   /* how long a list of it takes */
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

/* Set the fields down to the first gap, and call ks_start_wait. Its functions raise through their
 * arena, and it can then still be read and freed. */
typedef struct {
    ks_store *store;
    ks_freshness (*freshness_of)(ks_arena *arena, const ks_scope *scope);
    bool is_of_dump;
    bool keeps_going;          /* a failed member is concluded, and does not end the wait */
    bool is_held;              /* a command is yet to do its work, so nothing has gone for good */
    bool may_override_failure; /* the policy may, once it knows the cause */
    bool lists_once;           /* as with a timeout of 0 */
    double request_timeout;    /* 0 for a source that makes no requests */

    ks_index goal_index, member_index, peers_index;
    ks_ring goals, pending, unresolved; /* the last are pending at every decision */
    ks_ring dirty, ending, concluded;   /* of members */
    ks_ring timed, touched;             /* of both; touched since the last news */
    int64_t last_id;
    size_t met;      /* how many goals are */
    uint64_t skips;  /* how many changes may have skipped a state */
    double earliest; /* no timer is due before this */
    bool is_met;     /* every goal was at the last decision, and has been since */
    bool depends_on_time, has_absent_target, is_past_deadline;
    ks_proof proof;
    double failing_since;   /* since when it has had a code other than ok */
    double final_list_time; /* when the deadline was noticed, and the final lists began */
    double unsettled_since; /* since when news has been held back */
} ks_wait;

/* judge.c */

void ks_start_wait(ks_wait *wait);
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

/* Comes first in a decision. When the deadline passes, every timer runs: some delays end with it.
 */
void ks_run_timers(ks_wait *wait, double now, bool is_past_deadline);

void ks_note_judgement(ks_wait *wait, ks_goal_member *member, ks_judgement judgement, double now);

/* Comes last. That every goal seems met is yet to be proven, and any other code to be confirmed. */
ks_ending ks_decide_wait(ks_wait *wait);

/* Stops judging the members that had a code by a time. They keep it, and the wait goes on. */
void ks_conclude_members(ks_wait *wait, double time);

/* Adds what was concluded to how the wait has ended. */
ks_ending ks_final_ending(const ks_wait *wait, ks_ending code);

/* A command is about to start; and it has ended, and all that it did has been seen. */
void ks_note_command(ks_wait *wait);
void ks_stop_holding(ks_wait *wait);

/* goal.c */

/* It comes after `predecessor`, or else last. `peer` may be NULL too. */
ks_goal *ks_add_goal(ks_wait *wait, ks_arena *arena, ks_goal_terms terms, ks_goal *peer,
                     ks_goal *predecessor);
void ks_remove_goal(ks_wait *wait, ks_goal *goal);
ks_goal *ks_goal_with(const ks_wait *wait, int64_t id);

/* Acts on a goal's lookup, lists and timer. Returns the peer that is to begin following their
 * namespace, or to stop, or NULL. */
ks_goal *ks_advance_goal(ks_wait *wait, ks_arena *arena, ks_goal *goal, ks_kind_lookup lookup,
                         double now);

/* Whether all of its target's members have been seen, so that having none means there are none. */
bool ks_is_goal_known(const ks_goal *goal);
bool ks_is_goal_met(const ks_wait *wait, const ks_goal *goal);

/* Its members over all of its target's kinds, of which one may be named twice. */
size_t ks_total_size(const ks_goal *goal);

/* If a wide scope is refused, its members are stale until a narrower one has answered. */
ks_scope *ks_scope_of_goal(const ks_goal *goal);

/* Whether a release or one of its parts has a failure that is kept, whatever revision comes next.
 */
bool ks_has_concluded(const ks_wait *wait, const ks_goal *release);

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
void ks_clear_member(void *item);

typedef KS_LIST(ks_goal_member *) ks_goal_members;

/* By namespace and name. */
ks_goal_members ks_sorted_members(ks_arena *arena, const ks_goal *goal);

/* Copies scopes to the heap, in place of what was there. */
void ks_keep_scopes(ks_arena *arena, ks_scopes *kept, ks_scopes scopes);

#endif
