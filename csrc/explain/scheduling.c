#include "explain/scheduling.h"

#include "explain/named_root.h"
#include "explain/placement.h"
#include "model/event.h"
#include "model/lookup.h"

/* An autoscaler answers within the first, and gives up on a node after the second. */
enum { AUTOSCALER_DELAY = 60, NODE_PROVISIONING = 15 * 60, MOST_DEVICE_CLAIMS = 16 };

void ks_find_device_claim(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_object *pod = d->finding.pod;
    for (size_t i = 0; i < pod->spec.device_claims.count && i < MOST_DEVICE_CLAIMS; i++) {
        const ks_device_claim *claim = &pod->spec.device_claims.items[i];
        ks_object_name named = {
            ks_text_of(claim->name.size ? "ResourceClaim" : "ResourceClaimTemplate"),
            pod->meta.namespace, ks_either(claim->name, claim->template_name)};
        ks_need need = {named.kind, ks_text_of("resource.k8s.io/"), named.namespace,
                        .name = named.name};
        ks_need_reference(arena, q->needs, need);
        if (d->root.name.size || named.name.size == 0 || ks_named_in_graph(q, named)) continue;
        ks_text name = ks_describe_name(arena, named);
        bool is_absent = ks_coverage_of(q, need) == KS_LISTED;
        d->root = named;
        d->hint = ks_format(arena, is_absent ? "Create %t." : "Check that %t exists.", name);
        if (is_absent) d->finding.blame.detail = ks_format(arena, "%t does not exist", name);
    }
}

/* The newest event in which an autoscaler says what it does about the pod. */
static const ks_object *autoscaler_event(ks_objects events) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        /* Karpenter gives the scheduler's own reason. */
        if (ks_is_among(ks_event_of(events.items[i])->reason,
                        "TriggeredScaleUp Nominated NotTriggerScaleUp FailedScaleUp") ||
            ks_starts_with(events.items[i]->message, ks_text_of("Failed to schedule pod")))
            newest = ks_newer_event(newest, events.items[i]);
    }
    return newest;
}

/* Such a node would fit, and it cannot get one. */
static bool is_autoscaler_short(const ks_object *event) {
    return event && (ks_is(ks_event_of(event)->reason, "FailedScaleUp") ||
                     ks_mentions_any(event->message, "backoff|size reached|limit reached|"
                                                     "not ready for scale-up|exceed limits"));
}

void ks_weigh_nodes(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_object *pod = d->finding.pod, *event = autoscaler_event(ks_events_of(q, pod));
    ks_blame *blame = &d->finding.blame;
    if (event && ks_is_among(ks_event_of(event)->reason, "TriggeredScaleUp Nominated")) {
        bool is_late = ks_elapsed(q->context, ks_event_time(event), NODE_PROVISIONING);
        d->finding.event = event;
        d->hint = ks_format(arena, "%s; the autoscaler says: %t",
                            is_late ? "Find out why the node that was asked for has not come"
                                    : "Wait for the node that is coming",
                            event->message);
        return;
    }
    if (is_autoscaler_short(event)) return;
    ks_find_constraint(q, d);
    if (!ks_has(blame->since) || !ks_elapsed(q->context, blame->since, AUTOSCALER_DELAY) ||
        !ks_could_never_fit(q, d))
        return;
    blame->is_misconfiguration = true;
    d->hint = ks_either(d->hint, ks_text_of("Change the pod's requests, node selector or "
                                            "tolerations, since no node could ever fit it."));
}

#define KUEUE "kueue.x-k8s.io"

static bool is_queued(const ks_object *object) {
    KS_EACH(ks_pair, label, object->meta.labels) {
        if (ks_is(ks_group_of(label->key), KUEUE)) return true;
    }
    return false;
}

void ks_quote_queue(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_object *held = ks_blamed_object(d);
    if (!is_queued(held)) return;
    ks_need need = {ks_text_of("Workload"), ks_text_of(KUEUE "/"),
                    .namespace = held->meta.namespace};
    ks_need_reference(arena, q->needs, need);
    ks_objects children = ks_children_of(q, held, NULL);
    for (size_t i = 0; i < children.count; i++) {
        const ks_object *workload = children.items[i];
        const ks_condition *wait = ks_condition_of(workload, "QuotaReserved", "False");
        if (!wait) wait = ks_condition_of(workload, "Admitted", "False");
        if (!ks_is(ks_group_of(workload->api_version), KUEUE) || !wait || !wait->message.size)
            continue;
        d->finding.blame.detail = wait->message;
        d->hint = ks_format(
            arena, "Wait for its queue to admit it, or mend what Kueue says of Workload %t.",
            workload->meta.name);
    }
}
