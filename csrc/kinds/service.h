/* What an Ingress asks of a Service. */
#ifndef KS_KINDS_SERVICE_H
#define KS_KINDS_SERVICE_H

#include "model/object.h"

/* Whether a port's name or number may mean one of its ports. */
bool ks_service_has_port(const ks_object *service, ks_text port);

#endif
