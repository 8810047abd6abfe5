/* The objects that a pod refers to. */
#ifndef KS_MODEL_REFERENCES_H
#define KS_MODEL_REFERENCES_H

#include "model/kind.h"

static inline ks_object_name ks_name_of(const ks_object *object) {
    return (ks_object_name){object->kind, object->meta.namespace, object->meta.name};
}

static inline ks_object_name ks_node_named(ks_text name) {
    return (ks_object_name){ks_text_of("Node"), .name = name};
}

static inline ks_object_name ks_claim_named(ks_text namespace, ks_text name) {
    return (ks_object_name){ks_text_of("PersistentVolumeClaim"), namespace, name};
}

static inline ks_texts ks_claims_of(ks_arena *arena, const ks_object *pod) {
    ks_texts names = {0};
    KS_EACH(ks_volume, volume, pod->spec.volumes) {
        const ks_named *claim = volume->source.claim;
        if (claim && claim->name.size) ks_texts_add(arena, &names, claim->name);
        if (!volume->source.ephemeral) continue;
        ks_texts_add(arena, &names, ks_format(arena, "%t-%t", pod->meta.name, volume->name));
    }
    return names;
}

#endif
