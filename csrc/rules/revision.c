#include "rules/revision.h"

#include "model/lookup.h"
#include "rules/family.h"

static ks_int revision_of(const ks_object *object) {
    return ks_int_parse(object->meta.annotations.revision);
}

const ks_object *ks_newest_replica_set(const ks_object *deployment, ks_objects replica_sets) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < replica_sets.count; i++) {
        const ks_object *set = replica_sets.items[i];
        if (!newest || ks_above(revision_of(set), revision_of(newest)) ||
            (!ks_above(revision_of(newest), revision_of(set)) && ks_is_newer(set, newest))) {
            newest = set;
        }
    }
    bool is_behind = newest && ks_has(revision_of(newest)) &&
                     ks_above(revision_of(deployment), revision_of(newest));
    return is_behind ? NULL : newest;
}

bool ks_is_stale_deadline(const ks_condition *deadline, const ks_object *newest) {
    ks_text named = ks_before(ks_after(deadline->message, "ReplicaSet \""), "\"");
    return newest && named.size && !ks_same(named, newest->meta.name);
}

typedef struct {
    const char *label;
    ks_text value;
} revision_mark;

/* A DaemonSet's status names no revision. Its annotation does, and failing that its newest pod. */
static revision_mark current_revision(const ks_object *set, ks_objects pods) {
    revision_mark by_hash = {"controller-revision-hash", set->status.update_revision};
    revision_mark by_generation = {"pod-template-generation",
                                   set->meta.annotations.template_generation};
    if (by_hash.value.size) return by_hash;
    const ks_object *newest = NULL;
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        if (by_generation.value.size && ks_map_get(pod->meta.labels, by_generation.label).size) {
            return by_generation;
        }
        if (!newest || ks_is_newer(pod, newest)) newest = pod;
    }
    if (newest) by_hash.value = ks_map_get(newest->meta.labels, by_hash.label);
    return by_hash;
}

void ks_split_by_revision(ks_arena *arena, const ks_object *set, ks_objects pods,
                          ks_objects *current, ks_objects *outdated) {
    revision_mark wanted = current_revision(set, pods);
    for (size_t i = 0; i < pods.count; i++) {
        ks_text value = ks_map_get(pods.items[i]->meta.labels, wanted.label);
        bool is_outdated = value.size && wanted.value.size && !ks_same(value, wanted.value);
        ks_objects_add(arena, is_outdated ? outdated : current, pods.items[i]);
    }
}
