#include "explain/scheduling.h"

#include "base/quantity.h"
#include "explain/named_root.h"
#include "model/event.h"
#include "model/lookup.h"
#include "model/references.h"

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

static double request_in(const ks_resources *resources, ks_text resource) {
    KS_EACH(ks_pair, request, resources->requests) {
        if (ks_same(request->key, resource)) return ks_quantity_parse(request->value);
    }
    return 0;
}

/* The least that the scheduler counts. */
static double request_of(const ks_object *pod, ks_text resource) {
    double most = 0;
    KS_EACH(ks_container, c, pod->spec.containers) most += request_in(&c->resources, resource);
    KS_EACH(ks_container, c, pod->spec.init_containers) {
        if (request_in(&c->resources, resource) > most) most = request_in(&c->resources, resource);
    }
    double whole = pod->spec.resources ? request_in(pod->spec.resources, resource) : 0;
    return whole > most ? whole : most;
}

static ks_objects all_nodes(const ks_query *q) {
    ks_object_name every = ks_node_named((ks_text){0});
    ks_need_named(q, every);
    return ks_objects_under(q, ks_key_of(q->context->arena, every), NULL);
}

/* Kubernetes and autoscalers put these on a node that is starting, ailing or going. */
static bool is_passing_taint(ks_text key) {
    return ks_mentions(key, "node.kubernetes.io/") || ks_mentions(key, "node.cloudprovider.") ||
           ks_mentions(key, "karpenter.sh/") || ks_mentions(key, "ClusterAutoscaler") ||
           ks_mentions(key, "not-ready") || ks_mentions(key, "startup-taint");
}

/* The scheduler names the taints for which it passed nodes over. */
static bool is_kept_off(const ks_node_fields *node, ks_text message) {
    KS_EACH(ks_named, taint, node->taints) {
        for (ks_text rest = message; (rest = ks_after(rest, "taint {")).size;) {
            if (ks_same(ks_before(rest, ":"), taint->name) && !is_passing_taint(taint->name))
                return true;
        }
    }
    return false;
}

static bool exceeds_every_node(const ks_query *q, const ks_object *pod, ks_text resource,
                               ks_text message) {
    ks_objects nodes = all_nodes(q);
    double wanted = request_of(pod, resource);
    for (size_t i = 0; i < nodes.count; i++) {
        const ks_node_fields *node = nodes.items[i]->own;
        if (is_kept_off(node, message)) continue;
        if (node->allocatable.count == 0) return false;
        KS_EACH(ks_pair, offer, node->allocatable) {
            double amount = ks_same(offer->key, resource) ? ks_quantity_parse(offer->value) : -1;
            /* A node that names a device and has none has lost its plugin. */
            if (amount == 0 || (amount > 0 && !ks_is_more(wanted, amount))) return false;
        }
    }
    return nodes.count && wanted > 0;
}

/* Newer schedulers do not name the taint. */
static bool are_taints_lasting(const ks_query *q, ks_text reason) {
    if (ks_mentions(reason, "{")) return !is_passing_taint(ks_after(reason, "{"));
    ks_objects nodes = all_nodes(q);
    for (size_t i = 0; i < nodes.count; i++) {
        const ks_node_fields *node = nodes.items[i]->own;
        KS_EACH(ks_named, taint, node->taints) {
            if (is_passing_taint(taint->name)) return false;
        }
    }
    return nodes.count > 0;
}

/* The scheduler gives the first test that each node failed, as in "0/3 nodes are available: 1
 * node(s) had untolerated taint {a: b}, 2 Insufficient cpu. preemption: ...". A node that lacks
 * resources is counted for each that it lacks, so one that no node has is enough. */
static bool could_never_fit(const ks_query *q, const ks_object *pod, ks_text message) {
    ks_text reasons = ks_after(message, "nodes are available: "), reason;
    reasons = ks_either(ks_before(reasons, ". "), reasons);
    if (ks_ends_with(reasons, ".")) reasons.size--;
    bool is_lasting = reasons.size > 0;
    while (ks_next_part(&reasons, ',', &reason)) {
        ks_text resource = ks_after(reason, "Insufficient ");
        if (resource.size && exceeds_every_node(q, pod, resource, message)) return true;
        is_lasting &= ks_mentions(reason, "taint")
                          ? are_taints_lasting(q, reason)
                          : ks_mentions(reason, "match Pod's node affinity") ||
                                ks_mentions(reason, "match node selector");
    }
    return is_lasting;
}

/* Such a node would fit, and it cannot get one. */
static bool is_autoscaler_short(const ks_object *event) {
    static const char *const phrases[] = {"backoff", "size reached", "limit reached",
                                          "not ready for scale-up", "exceed limits"};
    bool is_short = event && ks_is(ks_event_of(event)->reason, "FailedScaleUp");
    for (size_t i = 0; event && i < KS_COUNT(phrases); i++)
        is_short |= ks_mentions(event->message, phrases[i]);
    return is_short;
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
    if (is_autoscaler_short(event) || !ks_has(blame->since) ||
        !ks_elapsed(q->context, blame->since, AUTOSCALER_DELAY) ||
        !could_never_fit(q, pod, blame->detail))
        return;
    blame->is_misconfiguration = true;
    d->hint = ks_format(arena,
                        "Change the pod's requests, node selector or tolerations, since no node "
                        "could ever fit it; the scheduler says: %t",
                        blame->detail);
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
