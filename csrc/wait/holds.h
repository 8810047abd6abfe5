/* What a wait demands of an object beyond its verdict. Each of these may hold the review's
 * diagnosis back, and says whether it did. */
#ifndef KS_WAIT_HOLDS_H
#define KS_WAIT_HOLDS_H

#include "wait/review.h"

/* It passes if it is Current, or meets the criteria that replace that. */
bool ks_hold_before_policy(ks_review *review, bool passes);

/* For one that the policy does not let pass. */
void ks_hold_for_warning(ks_review *review, ks_notice warning);

/* For a member that would be done. */
bool ks_hold_for_staying_up(ks_review *review);

#endif
