/* The containers of any object, at any depth, for those who read their logs. */
#ifndef KS_KINDS_CONTAINERS_H
#define KS_KINDS_CONTAINERS_H

#include "explain/query.h"

typedef struct {
    const ks_object *pod;
    const ks_container_status *status;
    bool keeps_running; /* it is started again even after it has succeeded */
} ks_started_container;

typedef KS_LIST(ks_started_container) ks_started_containers;

/* Those that have run, in the subject or its pods: the newest pod first, and init containers before
 * the rest. What it takes to know them all is noted as a need. */
ks_started_containers ks_started_containers_of(const ks_query *q);

/* One of them by its name, or all zeros. The pod may be NULL. */
ks_started_container ks_started_container_in(ks_arena *arena, const ks_object *pod, ks_text name);

#endif
