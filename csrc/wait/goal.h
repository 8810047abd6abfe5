/* A wait's goals and their members. */
#ifndef KS_WAIT_GOAL_H
#define KS_WAIT_GOAL_H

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
    double due;             /* when time alone could change it */
    bool has_lost_evidence; /* it has gone, and is not done */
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
    bool is_done, is_final, has_cause, depends_on_time;
    bool is_going;    /* it is being deleted, or has been */
    bool has_suspect; /* a container that is blamed or awaited */
    bool is_past;     /* a release blames a part as that no longer is */
    ks_ending code;
    double due;
} ks_judgement;

typedef struct ks_goal_member {
    ks_tracked tracked;
    struct ks_goal *goal;  /* NULL once it is removed, and only waits for the caller to be told */
    ks_goal_change change; /* the latest. It owns the records and the needs */
    ks_judgement judgement;
    ks_ring ending; /* among those that have a code, or those that are concluded */
    double ending_since;
    bool is_judged;
    bool is_concluded; /* it keeps its code, while the wait goes on for others */
    bool was_before_command, had_finished_before_command;
} ks_goal_member;

/* The goals of one target: a selector has one for each kind. They make up its count together. */
typedef struct {
    ks_link link;
    ks_ring goals;
    bool has_appeared;         /* one of them has had a member */
    struct ks_goal *follower;  /* until then, the one that follows their namespace */
    ks_scope *namespace_scope; /* once that has answered */
    bool namespace_exists;
} ks_peers;

typedef struct {
    bool is_release;      /* its one member stands for a revision, and it has parts */
    bool is_guard;        /* it need not be done, but ends the wait if it fails or goes */
    bool is_explanatory;  /* it need not be done, and only helps to explain another goal */
    bool has_name;        /* and so one member, where a selector has any */
    bool has_api_version; /* as a manifest has, whose kind is trusted */
    bool expires;         /* it is a release's Job that has a TTL */
    bool is_hook, awaits_deletion, must_exist, is_strict, has_criteria;
    size_t least_size;
    double stable_for;
} ks_goal_terms;

/* What has been found out about a goal's kind. */
typedef struct {
    bool is_absent;     /* the server has no such kind, as opposed to not having said */
    bool is_unrecorded; /* a dump has none of it, and may just have left it out */
    double tried;       /* when the server was last asked; KS_NEVER if it is not asked again */
    ks_scope *demanded; /* for its members, once the kind is known; and likewise the rest */
    ks_text key, namespace, name;
} ks_kind_lookup;

/* Which objects a wait is about, and how many there must be. */
typedef struct ks_goal {
    ks_tracked tracked;
    ks_goal_terms terms;
    ks_kind_lookup lookup;
    char *lookup_texts;
    struct ks_pod_count *count; /* if it counts pods, and has no members */
    struct ks_goal *parent;     /* its release, or the count that it guards */
    ks_peers *peers;
    ks_ring peer, unresolved, members;
    ks_scope *scope;           /* that has its members, once that has answered */
    size_t size, done;         /* how many members it has, and how many are done or concluded */
    ks_int first_id;           /* of the object that a name first meant */
    ks_goal_member *successor; /* a new object of the same name, not yet a member */
    double stability_delay;    /* what a member that has just left adds to `stable_at` */
    double stable_at;          /* until which it is unstable, and so not met */
    bool is_unstable;
    bool is_met;
    bool repeats_kind;      /* of a peer, whose members are the same objects */
    bool is_absence_judged; /* which happens once, when it is first known */
    bool is_fatally_absent; /* so it ends the wait */

    /* For a release. */
    bool is_stale; /* its records have changed since its member was made */
    bool is_moving_on;

    /* For one of its parts. */
    struct ks_release_part *part;
    bool is_obsolete; /* the revision that is being taken has yet to name it */
    bool is_present;  /* its member is as the revision left it */
    bool follows_events, has_events;
    ks_index events; /* about its Job, if that expires */
} ks_goal;

/* Asks the caller to add a target to the query, in place of any that the goal has in that role. */
typedef struct {
    ks_goal *goal;
    ks_role role;
    const char *kind; /* a built-in one, or NULL to follow nothing */
    ks_selector selector;
    bool is_required; /* the wait fails if it is refused */
    bool is_exact;
} ks_following;

/* What advancing a goal leaves for the caller to do. */
typedef struct {
    KS_LIST(ks_following) followings;
    bool needs_stand_in; /* for the goal's Job, to be made from its events */
} ks_errands;

static inline void ks_follow(ks_arena *arena, ks_errands *errands, ks_following following) {
    *(ks_following *)KS_ADD(arena, errands->followings) = following;
}

#endif
