/* A sidecar is an init container with `restartPolicy: Always`. Statuses are tied to it by name. */
#ifndef KS_RULES_SIDECARS_H
#define KS_RULES_SIDECARS_H

#include "base/format.h"
#include "model/object.h"

/* Sorted, so that a pod with very many containers still costs about its size. */
static inline ks_texts ks_sidecars_of(ks_arena *arena, const ks_object *pod) {
    ks_texts names = {0};
    KS_EACH(ks_container, c, pod->spec.init_containers) {
        if (ks_is(c->restart_policy, "Always")) ks_texts_add(arena, &names, c->name);
    }
    ks_texts_sort(names);
    return names;
}

static inline bool ks_is_sidecar(ks_texts sidecars, const ks_container_status *status) {
    return ks_texts_have(sidecars, status->name);
}

#endif
