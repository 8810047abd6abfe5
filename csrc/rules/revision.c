#include "rules/revision.h"

#include "model/kind.h"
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

static ks_text hash_of(const ks_object *pod) {
    return ks_map_get(pod->meta.labels, "controller-revision-hash");
}

static ks_text template_generation_of(const ks_object *pod) {
    return ks_map_get(pod->meta.labels, "pod-template-generation");
}

/* Either mark may be unknown. */
typedef struct {
    ks_text hash, generation;
} revision;

/* A DaemonSet names no hash, only its template's generation. A rollback raises that too, so the
 * pods that never left the template are known by sharing a hash with one that came back to it. */
static revision newest_revision(const ks_object *set, ks_objects pods) {
    if (set->status.update_revision.size) return (revision){.hash = set->status.update_revision};
    ks_text generation = set->meta.annotations.template_generation;
    bool is_comparable = false;
    for (size_t i = 0; i < pods.count; i++) {
        ks_text own = template_generation_of(pods.items[i]);
        if (generation.size == 0 || own.size == 0) continue;
        if (ks_same(own, generation)) return (revision){hash_of(pods.items[i]), generation};
        is_comparable = true;
    }
    if (pods.count && !is_comparable) return (revision){.hash = hash_of(ks_newest_of(pods))};
    bool all_are_updated = ks_or(set->status.nodes_updated, 0) >= (int64_t)pods.count;
    return all_are_updated ? (revision){0} : (revision){.generation = generation};
}

static bool is_outdated(const ks_object *pod, revision newest) {
    ks_text hash = hash_of(pod), generation = template_generation_of(pod);
    if (hash.size && newest.hash.size) return !ks_same(hash, newest.hash);
    return generation.size && newest.generation.size && !ks_same(generation, newest.generation);
}

void ks_split_by_revision(ks_arena *arena, const ks_object *set, ks_objects pods,
                          ks_objects *current, ks_objects *outdated) {
    revision newest = newest_revision(set, pods);
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        ks_objects_add(arena, is_outdated(pod, newest) ? outdated : current, pod);
    }
}

/* Below the partition, a pod is meant to stay at the revision that it has. */
static bool is_held_back(const ks_object *set, const ks_object *pod) {
    const ks_update_strategy *strategy = set->spec.update_strategy;
    ks_text name = pod->meta.name;
    size_t prefix = set->meta.name.size + 1;
    if (!strategy || name.size <= prefix) return false;
    ks_int ordinal = ks_int_parse((ks_text){name.data + prefix, name.size - prefix});
    return ks_has(ordinal) && ks_above(strategy->rolling_update.partition, ordinal) &&
           ks_same(hash_of(pod), set->status.current_revision);
}

const ks_object *ks_rollout_blocker(const ks_object *set, ks_objects outdated,
                                    const ks_object *blamed) {
    if (ks_kind_of(set) != KS_STATEFUL_SET || ks_is(set->spec.pod_management, "Parallel")) {
        return NULL;
    }
    for (size_t i = 0; i < outdated.count; i++) {
        const ks_object *pod = outdated.items[i];
        if (blamed && pod != blamed) continue;
        if (!pod->meta.deleting && !ks_holds(pod, "Ready") && !is_held_back(set, pod)) return pod;
    }
    return NULL;
}
