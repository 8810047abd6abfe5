/* Which pod to blame, and for what, once its events are taken into account. */
#ifndef KS_RULES_SUSPECT_H
#define KS_RULES_SUSPECT_H

#include "rules/cause.h"
#include "rules/context.h"
#include "rules/family.h"

/* A zeroed suspect means that no pod has a cause. */
typedef struct {
    const ks_object *pod;
    const ks_object *event; /* the one that decided the cause, if one did */
    ks_blame blame;
} ks_suspect;

ks_suspect ks_examine_pod(ks_context *context, ks_family family, const ks_object *pod);

/* The commonest cause among the pods, and the newest pod that has it. */
ks_suspect ks_commonest_suspect(ks_context *context, ks_family family, ks_objects pods);

/* The last of a Job's pods to fail. `gave_up` is its FailureTarget or Failed condition, or NULL. */
ks_suspect ks_last_to_fail(ks_context *context, ks_family family, ks_objects pods,
                           const ks_condition *gave_up);

/* A pod that was still held up before its work began when the Job's deadline came. */
ks_suspect ks_never_started(ks_context *context, ks_family family, ks_objects pods);

#endif
