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

typedef struct ks_verdict {
    ks_status_id status;
    ks_text reason, message;
    ks_text condition_message; /* differs from `message` for a Deployment's deadline */
    bool final;
    bool may_be_stale; /* its controller may be about to take it back */
    ks_text problem;   /* why there is no verdict; nothing else is set then */
} ks_verdict;

ks_verdict ks_judge(ks_context *context, const ks_object *object, ks_rule_set rules);

const char *ks_status_name(ks_status_id status);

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

/* A failure that waiting may still cure. */
static inline ks_verdict ks_failing(const char *reason, ks_text message) {
    ks_verdict verdict = ks_failed(reason, message);
    verdict.final = false;
    return verdict;
}

#endif
