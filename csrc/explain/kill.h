/* Tells a container that the kubelet killed from one that exited by itself. Its status cannot. */
#ifndef KS_EXPLAIN_KILL_H
#define KS_EXPLAIN_KILL_H

#include "rules/cause.h"

/* Whether the container's last run was ended for a failed probe or postStart hook. */
ks_event_cause ks_find_kill(const ks_object *pod, ks_text container, ks_objects events);

/* The same for a pod of which only events remain; CrashLoop if nothing killed it. */
ks_event_cause ks_find_restart_loop(ks_objects events);

/* The event in which a probe kills a container that still runs, or NULL. */
const ks_object *ks_kill_of_run(const ks_container_status *running, ks_objects events);

/* When the container was first killed or backed off, if an event says. */
ks_int ks_start_of_loop(ks_text container, ks_objects events);

/* Whether the kubelet may be dropping a pod's events. */
bool ks_is_rate_limited(ks_objects events);

#endif
