/* The kinds that count replicas. Each is a ladder of counters that must reach what is wanted. */
#include "model/lookup.h"
#include "rules/kinds.h"

/* The first rung that is not reached decides. */
typedef struct {
    ks_arena *arena;
    bool is_stuck;
    ks_verdict verdict;
} ladder;

static void require(ladder *l, bool holds, const char *reason, const char *message) {
    if (l->is_stuck || holds) return;
    *l = (ladder){l->arena, true, ks_in_progress(reason, ks_text_of(message))};
}

static void require_count(ladder *l, ks_int count, int64_t wanted, const char *reason,
                          const char *label) {
    if (l->is_stuck || ks_or(count, 0) >= wanted) return;
    ks_text message = ks_format(l->arena, "%s: %d/%d", label, ks_or(count, 0), wanted);
    *l = (ladder){l->arena, true, ks_in_progress(reason, message)};
}

static void require_no_extra(ladder *l, ks_int replicas, int64_t wanted) {
    if (l->is_stuck || ks_or(replicas, 0) <= wanted) return;
    ks_text message = ks_format(l->arena, "Pending termination: %d", ks_or(replicas, 0) - wanted);
    *l = (ladder){l->arena, true, ks_in_progress("ExtraPods", message)};
}

static ks_verdict top(const ladder *l, const char *pattern, ks_int count) {
    return l->is_stuck ? l->verdict : ks_current(ks_format(l->arena, pattern, ks_or(count, 0)));
}

const ks_condition *ks_missed_deadline(const ks_object *deployment) {
    KS_EACH(ks_condition, c, deployment->status.conditions) {
        if (ks_is(c->type, "Progressing") && ks_is(c->reason, "ProgressDeadlineExceeded")) return c;
    }
    return NULL;
}

/* Without a deadline, the controller writes no Progressing condition. */
static bool has_progressed(const ks_object *deployment) {
    if (ks_or(deployment->spec.progress_deadline, INT32_MAX) == INT32_MAX) return true;
    KS_EACH(ks_condition, c, deployment->status.conditions) {
        if (ks_is_true(c, "Progressing") && ks_is(c->reason, "NewReplicaSetAvailable")) return true;
    }
    return false;
}

ks_verdict ks_judge_rollout(ks_context *context, const ks_object *deployment) {
    const ks_status *s = &deployment->status;
    int64_t wanted = ks_wanted_replicas(deployment);
    ladder l = {.arena = context->arena};
    require_count(&l, s->replicas, wanted, "LessReplicas", "Replicas");
    require_count(&l, s->updated, wanted, "LessUpdated", "Updated");
    require_no_extra(&l, s->replicas, wanted);
    require_count(&l, s->available, ks_or(s->updated, 0), "LessAvailable", "Available");
    require_count(&l, s->ready, wanted, "LessReady", "Ready");
    require(&l, has_progressed(deployment), "ReplicaSetNotAvailable", "ReplicaSet not Available");
    require(&l, ks_holds(deployment, "Available"), "DeploymentNotAvailable",
            "Deployment not Available");
    return top(&l, "Deployment is available. Replicas: %d", s->replicas);
}

ks_verdict ks_judge_deployment(ks_context *context, const ks_object *deployment,
                               ks_rule_set rules) {
    (void)rules;
    const ks_condition *deadline = ks_missed_deadline(deployment);
    if (!deadline) return ks_judge_rollout(context, deployment);
    ks_verdict verdict =
        ks_failing("ProgressDeadlineExceeded", ks_text_of("Progress deadline exceeded"));
    verdict.condition_message = deadline->message;
    return verdict;
}

ks_verdict ks_judge_replica_set(ks_context *context, const ks_object *set, ks_rule_set rules) {
    (void)rules;
    const ks_status *s = &set->status;
    int64_t wanted = ks_wanted_replicas(set);
    ladder l = {.arena = context->arena};
    require(&l, !ks_holds(set, "ReplicaFailure"), "ReplicaFailure",
            "Replica Failure condition. Check Pods");
    require_count(&l, s->fully_labeled, wanted, "LessLabelled", "Labelled");
    require_count(&l, s->available, wanted, "LessAvailable", "Available");
    require_count(&l, s->ready, wanted, "LessReady", "Ready");
    require_no_extra(&l, s->replicas, wanted);
    return top(&l, "ReplicaSet is available. Replicas: %d", s->replicas);
}

ks_verdict ks_judge_stateful_set(ks_context *context, const ks_object *set, ks_rule_set rules) {
    const ks_status *s = &set->status;
    const ks_update_strategy *strategy = set->spec.update_strategy;
    bool on_delete = strategy && ks_is(strategy->type, "OnDelete");
    int64_t wanted = ks_wanted_replicas(set);
    ladder l = {.arena = context->arena};
    if (!on_delete || rules == KS_DEFAULT_RULES) {
        require_count(&l, s->replicas, wanted, "LessReplicas", "Replicas");
        require_count(&l, s->ready, wanted, "LessReady", "Ready");
        require_no_extra(&l, s->replicas, wanted);
    }
    if (on_delete) return top(&l, "StatefulSet is using the ondelete update strategy", s->replicas);

    int64_t partition = strategy ? ks_or(strategy->rolling_update.partition, -1) : -1;
    if (partition != -1) {
        require_count(&l, s->updated, wanted - partition, "PartitionRollout", "updated");
        return top(&l, "Partition rollout complete. updated: %d", s->updated);
    }
    require_count(&l, s->current, wanted, "LessCurrent", "current");
    require(&l, ks_same(s->current_revision, s->update_revision), "RevisionMismatch",
            "Waiting for updated revision to match current");
    return top(&l, "All replicas scheduled as expected. Replicas: %d", s->replicas);
}

ks_verdict ks_judge_daemon_set(ks_context *context, const ks_object *set, ks_rule_set rules) {
    (void)rules;
    const ks_status *s = &set->status;
    int64_t wanted = ks_or(s->nodes_desired, -1);
    ladder l = {.arena = context->arena};
    require(&l, ks_has(set->meta.generation), "NoGeneration",
            "DaemonSet metadata.generation not found");
    require(&l, ks_has(s->observed_generation), "NoObservedGeneration",
            "DaemonSet status.observedGeneration not found");
    require(&l, wanted != -1, "NoDesiredNumber", "Missing .status.desiredNumberScheduled");
    require_count(&l, s->nodes_current, wanted, "LessCurrent", "Current");
    require_count(&l, s->nodes_updated, wanted, "LessUpdated", "Updated");
    require_count(&l, s->nodes_available, wanted, "LessAvailable", "Available");
    require_count(&l, s->nodes_ready, wanted, "LessReady", "Ready");
    return top(&l, "All replicas scheduled as expected. Replicas: %d", s->nodes_desired);
}
