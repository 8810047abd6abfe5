/* A custom resource that says it is ready is only as well as the work that it runs at present. */
#ifndef KS_KINDS_CUSTOM_WORK_H
#define KS_KINDS_CUSTOM_WORK_H

#include "explain/diagnosis.h"

/* Overturns a Current verdict if a long-running workload is not done and has a cause. Runs and
 * autoscalers only give warnings. */
bool ks_verify_work(const ks_query *q, ks_diagnosis *d);

/* The kind's `long_running_pods`. Each workload is among them too, since it may lack some. */
ks_objects ks_pods_at_work(const ks_query *q);

#endif
