/* What a rollup shows of a Deployment. */
#ifndef KS_KINDS_DEPLOYMENT_H
#define KS_KINDS_DEPLOYMENT_H

#include "model/object.h"

typedef struct {
    ks_int replicas, ready;
    ks_text image; /* of the first container whose name has the prefix, or else of the first */
} ks_deployment_summary;

ks_deployment_summary ks_summarise_deployment(const ks_object *object, ks_text container_prefix);

#endif
