#include "kinds/kind.h"
#include "kinds/pod_settings.h"
#include "rules/pod_cause.h"
#include "rules/restart.h"

/* The scheduler often reports Unschedulable once, then finds a node. */
enum { SCHEDULING_GRACE = 15 };

static ks_verdict judge_resize(const ks_object *pod) {
    const ks_condition *pending = ks_holds(pod, "PodResizePending");
    const ks_condition *under_way = pending ? NULL : ks_holds(pod, "PodResizeInProgress");
    ks_text stage = pod->status.resize;
    if (ks_infeasible_resize(pod))
        return ks_in_progress("ResizeInfeasible", ks_text_of("Pod cannot be resized on its node"));
    if (pending || ks_is_among(stage, "Proposed Deferred")) {
        ks_text words = pending ? pending->message : (ks_text){0};
        return ks_in_progress("ResizePending",
                              ks_either(words, ks_text_of("Pod waits to be resized")));
    }
    if (!under_way && !ks_is(stage, "InProgress")) return ks_current(ks_text_of("Pod is Ready"));
    ks_text words = under_way ? under_way->message : (ks_text){0};
    return ks_in_progress("ResizeInProgress", ks_either(words, ks_text_of("Pod is being resized")));
}

static ks_verdict judge_ready(ks_context *context, const ks_object *pod, ks_rule_set rules) {
    if (rules != KS_DEFAULT_RULES) return ks_current(ks_text_of("Pod is Ready"));
    const ks_container_status *looping = ks_looping_container(context, pod);
    if (looping) {
        return ks_in_progress("ContainerRestarting",
                              ks_format(context->arena,
                                        "Container %t is ready, but keeps restarting",
                                        looping->name));
    }
    ks_verdict verdict = judge_resize(pod);
    if (verdict.status != KS_CURRENT || !ks_is_behind(pod, pod->status.observed_generation))
        return verdict;
    return ks_in_progress(KS_GENERATION_NOT_OBSERVED,
                          ks_text_of("Its kubelet has yet to see the latest edit to the pod"));
}

/* The pod can then only end as Failed, however long the others run on. */
static const ks_container_status *failed_for_good(ks_arena *arena, const ks_object *pod) {
    ks_restart_policies policies = {0};
    KS_EACH(ks_container_status, c, pod->status.containers) {
        const ks_terminated *ending = c->state.terminated;
        if (!ending || ending != ks_last_exit(c) || ks_or(ending->exit_code, 0) == 0) continue;
        if (!policies.pod) policies = ks_restart_policies_of(arena, pod);
        if (!ks_restarts_after(&policies, c, KS_REGULAR_CONTAINER, ks_or(ending->exit_code, 0)))
            return c;
    }
    return NULL;
}

static ks_verdict stopped(void) {
    return ks_failed("PodStopped", ks_text_of("Pod was stopped before it had finished"));
}

static ks_verdict judge_running(ks_context *context, const ks_object *pod, ks_rule_set rules) {
    if (ks_holds(pod, "Ready")) return judge_ready(context, pod, rules);
    ks_texts looping = {0};
    KS_EACH(ks_container_status, c, pod->status.containers) {
        if (c->name.data && ks_waits_with(c, "CrashLoopBackOff")) {
            ks_texts_add(context->arena, &looping, c->name);
        }
    }
    if (looping.count == 0) {
        return ks_in_progress("PodRunningNotReady", ks_text_of("Pod is running but is not Ready"));
    }
    return ks_failing("ContainerCrashLooping",
                      ks_format(context->arena, "Containers in CrashLoop state: %t",
                                ks_join(context->arena, looping, ",")));
}

static ks_verdict judge_pending(ks_context *context, const ks_object *pod) {
    const ks_condition *unscheduled = ks_condition_of(pod, "PodScheduled", "False");
    if (!unscheduled || !ks_is(unscheduled->reason, "Unschedulable")) {
        return ks_in_progress("PodPending", ks_text_of("Pod is in the Pending phase"));
    }
    if (ks_has(pod->meta.created) && !ks_elapsed(context, pod->meta.created, SCHEDULING_GRACE)) {
        return ks_in_progress("PodNotScheduled", ks_text_of("Pod has not been scheduled"));
    }
    return ks_failing("PodUnschedulable", ks_text_of("Pod could not be scheduled"));
}

static ks_verdict judge(ks_context *context, const ks_object *pod, ks_rule_set rules) {
    bool goes_on = rules == KS_DEFAULT_RULES && ks_is_among(pod->status.phase, "Running Pending");
    const ks_container_status *failed = goes_on ? failed_for_good(context->arena, pod) : NULL;
    if (failed) {
        return ks_failed("ContainerFailed",
                         ks_format(context->arena,
                                   "Container %t has failed, and will not be restarted",
                                   failed->name));
    }
    if (ks_in_phase(pod, "Running")) return judge_running(context, pod, rules);
    if (ks_in_phase(pod, "Pending")) return judge_pending(context, pod);
    if (ks_in_phase(pod, "Succeeded")) {
        if (rules == KS_DEFAULT_RULES && ks_was_stopped(context, pod)) return stopped();
        return ks_current(ks_text_of("Pod has completed successfully"));
    }
    if (ks_in_phase(pod, "Failed")) {
        ks_text message = ks_text_of("Pod has completed, but not successfully");
        return rules == KS_DEFAULT_RULES ? ks_failed("PodFailed", message) : ks_current(message);
    }
    if (pod->status.phase.size == 0) {
        return ks_in_progress("PodNotObserved", ks_text_of("Pod phase not available"));
    }
    if (rules != KS_DEFAULT_RULES) {
        return (ks_verdict){.problem =
                                ks_format(context->arena, "unknown phase %t", pod->status.phase)};
    }
    return ks_in_progress("PodUnknown",
                          ks_format(context->arena, "Pod is in phase %t", pod->status.phase));
}

static bool has_ended(const ks_object *pod) { return ks_pod_finished(pod); }

static bool is_well(const ks_object *pod) {
    return ks_holds(pod, "Ready") || ks_in_phase(pod, "Succeeded");
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    if (ks_blame_finding(q, d, ks_finding_of(q, d->object, d->object->removed))) return true;
    bool is_resizing = ks_starts_with(d->verdict.reason, ks_text_of("Resize"));
    if (d->verdict.status != KS_CURRENT && !is_resizing)
        d->awaited = ks_awaited_in_pod(q, d->object);
    return false;
}

/* An event may be the only sign that it was stopped. */
static bool verify(const ks_query *q, ks_diagnosis *d) {
    if (!ks_pod_finished(d->object) || !blame(q, d)) return false;
    d->verdict = stopped();
    return true;
}

static void edges(ks_arena *arena, const ks_object *pod, ks_reference_edges *found) {
    ks_text original = ks_annotations_of(pod).mirror_of, namespace = pod->meta.namespace;
    if (original.size) ks_add_edge(arena, found, original, false);
    if (ks_pod_finished(pod) || pod->removed) return;
    if (pod->spec.node_name.size) {
        ks_add_edge(arena, found, ks_key_of(arena, ks_node_named(pod->spec.node_name)), false);
        return;
    }
    ks_texts claims = ks_claims_of(arena, pod);
    KS_EACH(ks_text, name, claims)
        ks_add_edge(arena, found, ks_key_of(arena, ks_claim_named(namespace, *name)), false);
}

static ks_map labels_of(const ks_object *pod) {
    return pod->removed ? (ks_map){0} : pod->meta.labels;
}

const ks_kind ks_pod_kind = {
    .name = "Pod",
    .api_version = "v1",
    .plural = "pods",
    .short_names = "po",
    .selectable = "spec.nodeName spec.restartPolicy spec.schedulerName spec.serviceAccountName "
                  "spec.hostNetwork=false status.phase status.podIP status.nominatedNodeName "
                  "spec.host:spec.nodeName status.podIPs:",
    .schema = &ks_pod_settings_schema,
    .lacks_own = is_well,
    .judge = judge,
    .has_kstatus_rule = true,
    .warn = ks_warn_of_restarts,
    .has_ended = has_ended,
    .blame = blame,
    .verify = verify,
    .resume_hint =
        "Remove the pod's scheduling gates, or check the controller that should remove them.",
    .edges = edges,
    .pod_labels = labels_of,
    .is_workload = true,
    .field_group = KS_POD,
};
