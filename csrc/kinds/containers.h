/* The containers of any object, at any depth, for those who read their logs. */
#ifndef KS_KINDS_CONTAINERS_H
#define KS_KINDS_CONTAINERS_H

#include "decode/input.h"
#include "explain/diagnosis.h"
#include "explain/query.h"

typedef struct {
    const ks_object *pod;
    const ks_container_status *status;
    bool keeps_running; /* it is started again even after it has succeeded */
} ks_started_container;

typedef KS_LIST(ks_started_container) ks_started_containers;

/* Notes what it takes to know all of the subject's. */
void ks_need_containers(const ks_query *q);

/* Those that have run, in an object or its pods: the newest pod first, and init containers before
 * the rest. */
ks_started_containers ks_started_containers_of(ks_graph *graph, ks_arena *arena,
                                               const ks_object *object);

/* One of them by its name, or all zeros. The pod may be NULL. */
ks_started_container ks_started_container_in(ks_arena *arena, const ks_object *pod, ks_text name);

/* For a reader who names no container. */
typedef struct {
    int rank;      /* higher for the pod and the container to blame, and then for a pod's first */
    bool is_guess; /* it is only the first, so ks_default_container may name another */
} ks_log_preference;

ks_log_preference ks_log_preference_of(const ks_started_container *c, const ks_diagnosis *d);

/* The container that kubectl would take. The server takes none if there are several. */
ks_text ks_default_container(ks_input *in, ks_text pod_json);

#endif
