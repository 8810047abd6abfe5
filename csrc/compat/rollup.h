/* One status for a service made of Deployments, as the Spinnaker operator reports it. */
#ifndef KS_COMPAT_ROLLUP_H
#define KS_COMPAT_ROLLUP_H

#include "kinds/deployment.h"
#include "rules/context.h"

typedef struct {
    const ks_object *deployment;
    ks_deployment_summary summary;
    const char *status;
} ks_service;

typedef struct {
    const char *status;
    KS_LIST(ks_service) services;
} ks_rollup;

ks_rollup ks_rollup_of(ks_context *context, ks_objects deployments, ks_text container_prefix,
                       bool as_spinnaker);

#endif
