/* What the controller behind a Service or an Ingress says of it, in events. */
#ifndef KS_KINDS_LOAD_BALANCER_H
#define KS_KINDS_LOAD_BALANCER_H

#include "kinds/kind.h"

/* Why it has no address. */
ks_blame_rule ks_blame_load_balancer;

/* Overturns a Current verdict while the controller goes on refusing to apply the object. */
ks_blame_rule ks_blame_refused_update;

#endif
