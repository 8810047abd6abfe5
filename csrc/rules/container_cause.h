/* Which of a pod's containers is in trouble, and why, from their statuses. */
#ifndef KS_RULES_CONTAINER_CAUSE_H
#define KS_RULES_CONTAINER_CAUSE_H

#include "model/object.h"
#include "rules/cause.h"
#include "rules/context.h"

/* What a reason in a container's state, such as CrashLoopBackOff, is called here, if anything. */
ks_cause ks_cause_of_container_reason(ks_text reason);

/* In hindsight, a container's last exit counts even if it has recovered since. */
ks_blame ks_blame_containers(ks_context *context, const ks_object *pod, bool in_hindsight);

/* A container that ended unseen, as when its node restarts. Any other cause says more. */
ks_blame ks_blame_lost_container(ks_context *context, const ks_object *pod);

/* The program that a runtime says it cannot run, if it does. */
ks_text ks_program_in(ks_text words);

#endif
