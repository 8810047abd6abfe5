/* What the answer of a health script means, for kinds that have no rules of their own. */
#ifndef KS_RULES_SCRIPT_VERDICT_H
#define KS_RULES_SCRIPT_VERDICT_H

#include "rules/status.h"

/* In Argo CD's terms. An empty status means that the script had nothing to say. */
typedef struct {
    ks_text status, message;
} ks_health;

static inline bool ks_takes_scripts(const ks_object *object) {
    return object->type->takes_scripts && !object->meta.deleting;
}

static inline bool ks_script_decides(const ks_object *object, ks_health health) {
    return health.status.size && ks_takes_scripts(object);
}

static inline ks_verdict ks_script_verdict(ks_health health) {
    if (ks_is(health.status, "Healthy")) return ks_current(health.message);
    if (ks_is(health.status, "Degraded")) return ks_failing("Degraded", health.message);
    return ks_verdict_of(KS_IN_PROGRESS, health.status, health.message);
}

static inline ks_verdict ks_judge_with(ks_context *context, const ks_object *object,
                                       ks_health health) {
    return ks_script_decides(object, health) ? ks_script_verdict(health)
                                             : ks_judge(context, object, KS_DEFAULT_RULES);
}

#endif
