/* What lies behind a pod that is not scheduled: a queue, a device, or the nodes themselves. */
#ifndef KS_EXPLAIN_SCHEDULING_H
#define KS_EXPLAIN_SCHEDULING_H

#include "explain/diagnosis.h"

/* For a pod of which no scheduler has spoken: sets the root if a claim for a device is absent. */
void ks_find_device_claim(const ks_query *q, ks_diagnosis *d);

/* Quotes an autoscaler that is adding a node, or else finds what no node offers. */
void ks_weigh_nodes(const ks_query *q, ks_diagnosis *d);

/* For what is suspended: quotes why Kueue has not admitted it. */
void ks_quote_queue(const ks_query *q, ks_diagnosis *d);

#endif
