/* What a Service asks of its EndpointSlices. */
#ifndef KS_KINDS_ENDPOINT_SLICE_H
#define KS_KINDS_ENDPOINT_SLICE_H

#include "model/object.h"

typedef struct {
    size_t all, ready;
} ks_endpoint_counts;

ks_endpoint_counts ks_count_endpoints(ks_objects slices);

/* What joins a Service to its slices, which name it in a label. */
ks_text ks_slices_key(ks_arena *arena, ks_text namespace, ks_text service);

#define KS_SERVICE_NAME_LABEL "kubernetes.io/service-name"

#endif
