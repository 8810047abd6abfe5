/* What a wait's capture holds. If what failed has gone by the end, that is the last state that
 * still showed it. */
#include "wait/judge.h"

/* A run that has ended, and what a release blames, are likely to be deleted. */
void ks_note_evidence(ks_wait *wait, ks_goal_member *member) {
    const ks_judgement *judgement = &member->judgement;
    ks_goal *goal = member->goal;
    bool has_gone = judgement->is_past || member->change.is_deleted || member->change.before;
    if (!goal->terms.is_explanatory) {
        ks_tracked *tracked = goal->terms.has_name ? &goal->tracked : &member->tracked;
        wait->lost_evidence -= tracked->has_lost_evidence;
        tracked->has_lost_evidence = has_gone && !judgement->is_done;
        wait->lost_evidence += tracked->has_lost_evidence;
    }
    bool is_blaming = goal->terms.is_release && (judgement->has_cause || judgement->has_suspect);
    bool has_failed = member->change.has_finished && !wait->keeps_going;
    wait->has_evidence_at_risk |= (is_blaming || has_failed) && !judgement->is_done && !has_gone;
}

bool ks_take_evidence_at_risk(ks_wait *wait) {
    bool is_at_risk = wait->has_evidence_at_risk;
    wait->has_evidence_at_risk = false;
    return is_at_risk && wait->lost_evidence == 0;
}
