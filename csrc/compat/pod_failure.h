/* A failed pod, container by container, as Armada reports it. */
#ifndef KS_COMPAT_POD_FAILURE_H
#define KS_COMPAT_POD_FAILURE_H

#include "model/object.h"
#include "rules/cause.h"
#include "rules/context.h"

typedef struct {
    ks_text name;
    const ks_terminated *ending;
    ks_cause cause;
} ks_container_exit;

typedef struct {
    ks_cause cause;
    ks_text message;
    KS_LIST(ks_container_exit) exits;
    bool unstable;
} ks_pod_failure;

ks_pod_failure ks_pod_failure_of(ks_context *context, const ks_object *pod, bool as_armada);

#endif
