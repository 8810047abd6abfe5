/* A container's runs: how they ended, whether another follows, and whether they make a loop. */
#ifndef KS_RULES_RESTART_H
#define KS_RULES_RESTART_H

#include "model/object.h"
#include "rules/context.h"

/* The containers of a pod that have a restart policy of their own. They are sorted by name, so
 * that a pod with very many still costs about its size. */
typedef struct {
    const ks_object *pod;
    ks_containers regular, init;
    size_t sidecar_count;
} ks_restart_policies;

ks_restart_policies ks_restart_policies_of(ks_arena *arena, const ks_object *pod);

/* A sidecar is an init container with `restartPolicy: Always`. */
bool ks_is_sidecar(const ks_restart_policies *policies, const ks_container_status *init_container);

typedef enum { KS_REGULAR_CONTAINER, KS_INIT_CONTAINER, KS_SIDECAR } ks_container_role;

/* Whether the kubelet starts the container again after this exit, as long as the pod goes on. */
bool ks_restarts_after(const ks_restart_policies *policies, const ks_container_status *container,
                       ks_container_role role, int64_t exit_code);

/* The same for an exit with code 0, of one of the pod's container statuses. */
bool ks_keeps_running(const ks_restart_policies *policies, const ks_container_status *container,
                      bool is_init);

/* Whether the containers' own policies could change the pod's verdict or cause. */
bool ks_turns_on_container_policies(const ks_object *pod);

/* The kubelet writes such an exit for a container that it could not find, started or not. */
static inline bool ks_is_unseen(const ks_terminated *ending) {
    return ending && ks_is(ending->reason, "ContainerStatusUnknown");
}

/* How the container's latest run ended, or NULL. Exits that the kubelet made up do not count. */
const ks_terminated *ks_last_exit(const ks_container_status *container);

bool ks_any_has_run(ks_container_statuses containers);

/* Whether it has restarted twice or more after a short run, and has yet to clearly outlast it. */
bool ks_is_looping(ks_context *context, const ks_container_status *container);

/* The first of the pod's containers or sidecars that is, or NULL. */
const ks_container_status *ks_looping_container(ks_context *context, const ks_object *pod);

/* The first ready container that has restarted three times or more, and lately; or NULL. */
const ks_container_status *ks_restarting_container(ks_context *context, const ks_object *pod);

/* Whether its last exit is behind it: it has since run for long enough. */
bool ks_has_recovered(ks_context *context, const ks_container_status *container);

/* Its log is then the one that the kubelet calls the previous. */
static inline bool ks_is_exit_of_previous_run(const ks_container_status *container) {
    return ks_last_exit(container) != container->state.terminated;
}

#endif
