/* What must be read again before a wait ends, and whether it has been. */
#ifndef KS_WAIT_PROOF_H
#define KS_WAIT_PROOF_H

#include "wait/judge.h"

/* Asks for lists that begin no earlier than a time. */
typedef struct {
    ks_scopes scopes; /* or else all that are followed */
    double since;
    bool is_afresh; /* on new connections */
} ks_relist;

/* One round of a wait's loop. The caller fills in the first four fields. */
typedef struct {
    ks_arena *arena;
    double now;
    bool is_settled;       /* every list and lookup has had a first answer, or a failure */
    bool has_late_targets; /* that wait for a new list of a scope that was followed already */

    KS_LIST(ks_relist) relists;
    double due;    /* when to ask again without a change */
    bool has_news; /* what has been touched may be told */
    bool starts_command;
} ks_round;

static inline bool ks_is_followed(const ks_scope *scope) { return scope->coverage != KS_UNASKED; }

/* proof.c */

/* Whether a scope is at least as new as a list that began at a time, or cannot be read. */
bool ks_is_confirmed(const ks_wait *wait, ks_arena *arena, const ks_scope *scope, double time);

/* Whether such a list has ended, well or not. */
bool ks_has_tried(const ks_wait *wait, ks_arena *arena, const ks_scope *scope, double time);

/* Whether what a scope lacks is not there. Without a final list, a dead watch may hide it. */
bool ks_shows_absence(const ks_wait *wait, ks_arena *arena, const ks_scope *scope);

void ks_relist_since(ks_round *round, ks_scopes scopes, double time, bool is_afresh);

/* To be called after each decision that every goal is met. Says whether that is proven. */
bool ks_advance_proof(ks_wait *wait, ks_round *round);

/* Whether the proof only waits for lists that are under way. */
bool ks_is_proof_under_way(const ks_wait *wait, const ks_round *round);

/* The scopes that a verdict depends on. */
typedef struct {
    ks_arena *arena;
    ks_scopes scopes;  /* that must be read again, since they may have changed */
    ks_scopes ended;   /* that show only what nothing can undo */
    uint8_t *listed;   /* by a scope's row, which of those have it */
    bool has_open_set; /* an object could have come and gone in one of them unseen */
    bool is_indirect;  /* a member's diagnosis rests on more than its own last change */
} ks_inputs;

/* It takes NULL. */
void ks_add_input(ks_inputs *inputs, ks_scope *scope, bool has_ended);

/* ending.c */

/* Decides, and then confirms that by reading again. Returns a code only if the wait is over. */
ks_ending ks_settle(ks_wait *wait, ks_round *round);

/* Asks that every scope be read again since a time, and says whether it has been, or has failed. */
bool ks_has_tried_all(const ks_wait *wait, ks_round *round, double time);

/* gate.c */

/* Takes the place of a decision for as long as the gate has a stage. */
ks_ending ks_advance_gate(ks_wait *wait, ks_round *round);

/* With a code, the wait ends with that once all has been read again. */
void ks_end_command(ks_wait *wait, double now, ks_ending code);

#endif
