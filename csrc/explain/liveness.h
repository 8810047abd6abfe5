/* When a new container's liveness probe will have had its turn. Until then it may be ready, and
 * about to be killed. */
#ifndef KS_EXPLAIN_LIVENESS_H
#define KS_EXPLAIN_LIVENESS_H

#include "model/object.h"

enum { KS_LONGEST_PROBATION = 60 };

/* Its liveness probe, unless the same check has passed as its readiness or startup probe. */
const ks_container_probe *ks_unproven_liveness(const ks_container *container);

/* Seconds in which a probe runs once, and in which it can fail often enough to kill. */
int64_t ks_seconds_to_run(const ks_container_probe *probe);
int64_t ks_seconds_to_kill(const ks_container_probe *probe);

/* The newest event that says that it has failed since the container started, or NULL. */
const ks_object *ks_liveness_failure(const ks_container_status *running, ks_objects events);

#endif
