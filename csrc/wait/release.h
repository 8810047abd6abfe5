/* The goals that a Helm release brings: its objects once it is deployed, and before that its
 * suspects, the hooks and objects that could say why it is not. */
#ifndef KS_WAIT_RELEASE_H
#define KS_WAIT_RELEASE_H

#include "wait/judge.h"

/* A hook or an object, in any revision. Helm deletes hooks and rolls objects back, so the caller
 * keeps the last sighting that told most. */
typedef struct ks_release_part {
    ks_link link;
    int64_t id;
    const ks_goal *release;
    ks_text key;
    ks_goal *awaited, *suspect; /* its goals, where the present revision has them */
    struct {
        bool has_cause, has_suspect;
        ks_int generation;
    } kept;
} ks_release_part;

/* The first gives NULL if there is none, and the second adds it. */
ks_release_part *ks_find_part(const ks_wait *wait, const ks_goal *release, ks_text key);
ks_release_part *ks_add_part_of(ks_wait *wait, ks_arena *arena, const ks_goal *release,
                                ks_text key);

/* Makes way for a new revision, whose member and parts are then to be added. It refuses if the
 * release or one of its parts has a concluded failure, which is kept whatever comes next. */
bool ks_renew_release(ks_wait *wait, ks_goal *release);

/* Where a part keeps its goal of that sort. Helm writes a revision's record several times. A goal
 * lasts through that, and with it what has been seen of an object that has gone since. */
static inline ks_goal **ks_goal_of_part(ks_release_part *part, const ks_goal_terms *terms) {
    return terms->is_explanatory ? &part->suspect : &part->awaited;
}

void ks_join_release(ks_goal *goal, ks_goal *release, ks_release_part *part);

/* Whether Helm has begun to undo or replace the revision, so that its objects no longer show it. */
void ks_set_moving_on(ks_wait *wait, ks_goal *release, bool is_moving_on);

/* For any goal that has been advanced, or whose member has been judged. Returns the member of a
 * suspect if that is the sighting to keep from now on, or NULL. */
const ks_goal_member *ks_sight_part(ks_goal *goal);

/* The member of its suspect, if that is as the revision left it; or NULL. */
const ks_goal_member *ks_present_member(const ks_release_part *part);

/* If a Job that has a TTL has gone, how it ended stands in for it, and its events tell that. */
void ks_advance_expiring(ks_arena *arena, ks_goal *goal, ks_errands *errands);

#endif
