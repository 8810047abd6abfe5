/* One look that a wait takes at one of its members: what it is given, what it remembers, and what
 * it finds. It changes nothing else, so it may be thrown away and taken again. */
#ifndef KS_WAIT_REVIEW_H
#define KS_WAIT_REVIEW_H

#include "policy/policy.h"
#include "store/query.h"
#include "wait/goal.h"

#define KS_KEPT_MESSAGE "It stays"

typedef struct {
    ks_int generation; /* the least that it must have */
    double stable_for; /* negative for the usual probation */
    bool is_strict, awaits_end, has_criteria;
    bool has_status_subresource;
    bool awaits_deletion, is_to_be_kept;
    bool is_explanatory; /* it cannot end the wait */

    const ks_policy *policy; /* or NULL */
    bool cannot_be_accepted;
    ks_text acceptable_reason; /* but for a rule that names this */
} ks_member_demands;

/* What the store last said of it, besides the diagnosis. */
typedef struct {
    const ks_object *object;
    ks_text unfinished_job;
    bool is_deleted, is_leaving, has_finished, has_lost_job;
    bool is_crash, may_be_stale;
    bool meets_criteria;
} ks_member_state;

/* A stretch of time within one generation. */
typedef struct {
    bool has_begun;
    double since;
    ks_int generation;
} ks_period;

/* The last cause, or the lack of one. */
typedef struct {
    ks_period period;
    ks_cause cause;
    bool is_crash, is_between_crashes;
    double left; /* when it last left a stage of the loop */
} ks_trouble_memory;

/* A zeroed one is of a new member. */
typedef struct {
    bool has_been_seen;
    double first_seen;
    ks_int held_since; /* by the server's clock */
    ks_period failing;
    struct {
        ks_period period;
        uint64_t runs;
    } stable;
    ks_trouble_memory trouble;
} ks_member_memory;

/* The store's diagnosis, and what the wait makes of it. */
typedef struct {
    ks_subject subject;
    ks_text unmet;
    bool is_final, is_by_rule, is_by_script;

    ks_notice hold;          /* if it has a reason, it is InProgress for that and no other */
    bool is_kept;            /* it is Current, though it was to be deleted */
    bool has_other_warnings; /* than the store's */
    ks_text absence;         /* the message of one that was deleted before it finished */

    bool is_decided, is_done;
    ks_rule_action action;
} ks_member_diagnosis;

typedef struct {
    ks_context *context; /* at the time by which the store judges */
    ks_store_query *query;
    ks_member_demands demands;
    ks_member_state state;
    double now, server_time;
    ks_int seen_until; /* on a dump, when its containers were last seen to be up */
    bool is_past_deadline;
    ks_question question; /* the fields that are the same in all its questions */

    ks_member_memory memory;
    ks_member_diagnosis diagnosis;

    size_t questions; /* how many it has put so far */
    ks_ending ending;
    double due; /* when time alone could change that, or KS_NEVER */
    bool depends_on_time, are_attempts_spent;
} ks_review;

/* Brings its memory and diagnosis up to date, and sets all that follows them in it. */
void ks_review_member(ks_review *review);

static inline void ks_review_again_by(ks_review *review, double time) {
    review->due = ks_earlier(review->due, time);
}

/* The same object, of which nothing is said but this. */
static inline ks_subject ks_subject_restated(const ks_subject *old, ks_status_id status,
                                             ks_text reason) {
    return (ks_subject){.traits = {[KS_TRAIT_KIND] = old->traits[KS_TRAIT_KIND],
                                   [KS_TRAIT_NAMESPACE] = old->traits[KS_TRAIT_NAMESPACE],
                                   [KS_TRAIT_NAME] = old->traits[KS_TRAIT_NAME],
                                   [KS_TRAIT_STATUS] = ks_text_of(ks_status_name(status)),
                                   [KS_TRAIT_REASON] = reason}};
}

static inline bool ks_stands_as(const ks_review *review, ks_status_id status) {
    return ks_is(review->diagnosis.subject.traits[KS_TRAIT_STATUS], ks_status_name(status));
}

static inline bool ks_lasts_into(ks_period period, const ks_object *object) {
    return period.has_begun && period.generation.biased == object->meta.generation.biased;
}

static inline ks_period ks_period_from_now(const ks_review *review) {
    return (ks_period){true, review->now, review->state.object->meta.generation};
}

#endif
