/* Tells what a rollout is heading for from what it is replacing. */
#ifndef KS_RULES_REVISION_H
#define KS_RULES_REVISION_H

#include "model/object.h"

/* The ReplicaSet with the highest revision. NULL if there is none, or if the Deployment itself
 * names a later revision whose ReplicaSet has not been seen. */
const ks_object *ks_newest_replica_set(const ks_object *deployment, ks_objects replica_sets);

/* Whether a missed deadline is about another ReplicaSet than the newest, as after a rollback. */
bool ks_is_stale_deadline(const ks_condition *deadline, const ks_object *newest);

/* Divides the pods of a StatefulSet or DaemonSet. A pod that does not say counts as current. */
void ks_split_by_revision(ks_arena *arena, const ks_object *set, ks_objects pods,
                          ks_objects *current, ks_objects *outdated);

/* An OrderedReady StatefulSet replaces no pod while one is unready, even after a rollback. Returns
 * such a pod among the outdated ones, or NULL. If a pod is `blamed`, only that will do. */
const ks_object *ks_rollout_blocker(const ks_object *set, ks_objects outdated,
                                    const ks_object *blamed);

#endif
