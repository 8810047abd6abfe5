/* Is it done? */
#ifndef KS_RULES_STATUS_H
#define KS_RULES_STATUS_H

#include "model/kind.h"
#include "rules/context.h"

/* From best to worst. */
typedef enum {
    KS_CURRENT,
    KS_TERMINATING,
    KS_IN_PROGRESS,
    KS_FAILED,
    KS_STATUS_COUNT
} ks_status_id;

/* How a verdict is known. */
typedef enum { KS_BY_RULE, KS_BY_SCRIPT, KS_BY_CONVENTIONS, KS_BY_NOTHING } ks_basis;

typedef struct {
    const char *reason;
    ks_text message;
} ks_warning;

typedef struct ks_verdict {
    ks_status_id status;
    ks_basis basis;
    ks_text reason, message;
    ks_text condition_message; /* differs from `message` for a Deployment's deadline */
    ks_int since;              /* of the condition that decided, if one did */
    KS_LIST(ks_warning) warnings;
    bool final;
    bool is_suspended;
    bool may_be_stale; /* its controller may be about to take it back */
    ks_text problem;   /* why there is no verdict; nothing else is set then */
} ks_verdict;

ks_verdict ks_judge(ks_context *context, const ks_object *object, ks_rule_set rules);

const char *ks_status_name(ks_status_id status);
const char *ks_basis_name(ks_basis basis);

/* Whether a generation that was observed is an earlier one than the object's. */
static inline bool ks_is_behind(const ks_object *object, ks_int observed) {
    return ks_has(observed) && ks_above(object->meta.generation, observed);
}

ks_verdict ks_not_observed(ks_arena *arena, const ks_object *object, ks_int observed);

static inline void ks_warn(ks_arena *arena, ks_verdict *verdict, const char *reason,
                           ks_text message) {
    *(ks_warning *)KS_ADD(arena, verdict->warnings) = (ks_warning){reason, message};
}

#define KS_GENERATION_NOT_OBSERVED "LatestGenerationNotObserved"

static inline ks_verdict ks_verdict_of(ks_status_id status, ks_text reason, ks_text message) {
    return (ks_verdict){.status = status,
                        .reason = reason,
                        .message = message,
                        .condition_message = message,
                        .final = status == KS_FAILED};
}

static inline ks_verdict ks_current(ks_text message) {
    return ks_verdict_of(KS_CURRENT, (ks_text){0}, message);
}

static inline ks_verdict ks_in_progress(const char *reason, ks_text message) {
    return ks_verdict_of(KS_IN_PROGRESS, ks_text_of(reason), message);
}

static inline ks_verdict ks_failed(const char *reason, ks_text message) {
    return ks_verdict_of(KS_FAILED, ks_text_of(reason), message);
}

static inline ks_verdict ks_verdict_by(ks_status_id status, const ks_condition *condition) {
    ks_verdict verdict = ks_verdict_of(status, condition->reason, condition->message);
    verdict.since = condition->changed;
    return verdict;
}

/* A failure that waiting may still cure. */
static inline ks_verdict ks_failing(const char *reason, ks_text message) {
    ks_verdict verdict = ks_failed(reason, message);
    verdict.final = false;
    return verdict;
}

#endif
