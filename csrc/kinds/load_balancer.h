/* The status that a Service and an Ingress share. */
#ifndef KS_KINDS_LOAD_BALANCER_H
#define KS_KINDS_LOAD_BALANCER_H

#include "kinds/kind.h"

typedef struct {
    KS_LIST(ks_opaque) addresses;
} ks_load_balancer;

typedef struct {
    ks_load_balancer load_balancer;
} ks_load_balancer_status;

extern const ks_schema ks_load_balancer_status_schema;

#endif
