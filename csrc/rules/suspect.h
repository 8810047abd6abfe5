/* Which of a workload's pods to blame. */
#ifndef KS_RULES_SUSPECT_H
#define KS_RULES_SUSPECT_H

#include "rules/pod_events.h"

/* The commonest cause among the pods, and the newest pod that has it. */
ks_suspect ks_commonest_suspect(ks_context *context, ks_family family, ks_objects pods);

/* The last of a Job's pods to fail. */
ks_suspect ks_last_to_fail(ks_context *context, ks_family family, const ks_object *job,
                           ks_objects pods);

/* A pod that was still held up before its work began when the Job's deadline came. */
ks_suspect ks_never_started(ks_context *context, ks_family family, ks_objects pods);

#endif
