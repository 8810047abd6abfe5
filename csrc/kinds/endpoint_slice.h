/* What a Service asks of its EndpointSlices. */
#ifndef KS_KINDS_ENDPOINT_SLICE_H
#define KS_KINDS_ENDPOINT_SLICE_H

#include "model/object.h"

typedef struct {
    size_t all, ready;
} ks_endpoint_counts;

ks_endpoint_counts ks_count_endpoints(ks_objects slices);

typedef struct {
    ks_text ip, pod, node;
    ks_int port;
    bool is_usable;
} ks_endpoint;

typedef KS_LIST(ks_endpoint) ks_endpoints;

/* Those that are ready and not terminating, each once, in order of address. `port` is the name or
 * number of one of the Service's, and raises if it means none. It and `family` may be empty. */
ks_endpoints ks_ready_endpoints(ks_arena *arena, const ks_object *service, ks_objects slices,
                                ks_text port, ks_text family);

/* What joins a Service to its slices, which name it in a label. */
ks_text ks_slices_key(ks_arena *arena, ks_text namespace, ks_text service);

#define KS_SERVICE_NAME_LABEL "kubernetes.io/service-name"

#endif
