/* One thing that a status says about its object's health, and how several make a verdict. */
#ifndef KS_KINDS_CUSTOM_SIGNAL_H
#define KS_KINDS_CUSTOM_SIGNAL_H

#include "kinds/custom/vocabulary.h"
#include "model/value.h"
#include "rules/status.h"

/* How much of the object a signal speaks for. Among equally bad ones, the weightier is quoted. */
typedef enum {
    KS_OF_A_PART,
    KS_OF_THE_WHOLE,
    KS_READY_CONDITION,
    KS_STANDARD_CONDITION,
    KS_WHAT_IS_AWAITED
} ks_weight;

typedef struct {
    ks_health_state says;
    ks_weight weight;
    ks_text reason, message;
    ks_int since, observed_generation;
    bool is_final, is_condition;
} ks_signal;

/* The signals of one object so far. Start it with its arena, object and status. */
typedef struct {
    ks_arena *arena;
    const ks_object *object;
    const ks_value *status;
    ks_signal worst;
    ks_signal stale;     /* the weightiest of those that tell of an earlier spec */
    ks_signal current;   /* the worst of those that name the present generation */
    ks_signal doubt;     /* the worst of the failures that may be old, or beside the point */
    bool has_good_state; /* its own phase or state is healthy */
    bool says_healthy;   /* something that speaks for the whole does */
    bool is_ready;       /* its Ready condition, flag or phase says so */
    bool is_incomplete;  /* it lacks a required condition, or its phase is a pause */
    bool is_like_a_run;  /* by its kind's name */
    bool wants_no_pods;
    ks_basis basis;
} ks_signals;

void ks_note_signal(ks_signals *signals, ks_signal signal);

/* For a failure that counts unless the object is well as a whole, and is then only a warning. */
void ks_note_doubt(ks_signals *signals, ks_signal signal);

static inline bool ks_is_well(const ks_signals *signals) {
    return signals->is_ready || signals->has_good_state;
}

typedef KS_LIST(ks_condition) ks_conditions;

/* The conditions under a value that still hold, with `status` spelt True or False if it means that.
 * Some operators append to their list and never change what is in it. */
ks_conditions ks_current_conditions(ks_arena *arena, const ks_value *list);

/* The latest of a type, in any case, or NULL. */
const ks_condition *ks_latest_condition(ks_arena *arena, const ks_value *list, ks_text type);

ks_signal ks_signal_of_condition(ks_arena *arena, const ks_condition *condition,
                                 ks_health_state says, ks_weight weight);

/* Notes a Reconciling or Stalled condition, and says whether it was one. */
bool ks_note_standard_condition(ks_signals *signals, const ks_condition *condition);

/* `holder` is the object that has the field, and perhaps a message beside it. */
ks_signal ks_signal_of_field(ks_arena *arena, const ks_value *holder, const ks_value *field,
                             ks_health_state says);

/* Notes how the counts of replicas stand, if the status has any. */
void ks_note_replicas(ks_signals *signals, ks_int wanted);

/* A part of the status that has such counts of its own can only hold the object back. */
void ks_note_replicas_of_part(ks_signals *signals, const ks_value *part);

/* Its basis is KS_BY_NOTHING if there was no signal. */
ks_verdict ks_verdict_of_signals(const ks_signals *signals, int64_t now);

/* The same while the status as a whole names another generation. */
ks_verdict ks_verdict_while_behind(const ks_signals *signals, ks_int observed, int64_t now);

#endif
