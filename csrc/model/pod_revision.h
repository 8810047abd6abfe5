/* Which revision of a StatefulSet or DaemonSet a pod is of. */
#ifndef KS_MODEL_POD_REVISION_H
#define KS_MODEL_POD_REVISION_H

#include "model/lookup.h"

/* Either mark may be unknown. */
typedef struct {
    ks_text hash, generation;
} ks_revision;

static inline ks_revision ks_revision_of(const ks_object *pod) {
    return (ks_revision){ks_map_get(pod->meta.labels, "controller-revision-hash"),
                         ks_map_get(pod->meta.labels, "pod-template-generation")};
}

/* A pod that does not say counts as current. */
static inline bool ks_is_outdated(ks_revision own, ks_revision newest) {
    if (own.hash.size && newest.hash.size) return !ks_same(own.hash, newest.hash);
    return own.generation.size && newest.generation.size &&
           !ks_same(own.generation, newest.generation);
}

#endif
