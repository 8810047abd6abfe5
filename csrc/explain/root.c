#include "explain/root.h"

#include "explain/find_cause.h"
#include "explain/named_root.h"
#include "explain/scheduling.h"
#include "model/event.h"
#include "model/lookup.h"
#include "model/references.h"

enum { MOST_CLAIMS = 16 };

static bool mentions_claims(ks_text message) {
    return ks_mentions(message, "PersistentVolumeClaim") ||
           ks_mentions(message, "persistentvolumeclaim") || ks_mentions(message, "storageclass") ||
           ks_mentions(message, "persistent volumes to bind") ||
           ks_mentions(message, "binding volumes");
}

static bool is_being_provisioned(const ks_query *q, const ks_object *claim) {
    ks_objects events = ks_events_of(q, claim);
    return ks_newest_event(events, "ExternalProvisioning") ||
           ks_newest_event(events, "Provisioning");
}

/* A scheduler says nothing of a pod while it waits for a volume to be made for it. */
static ks_diagnosis unbound_claim(const ks_query *q, const ks_object *pod, ks_texts names,
                                  bool is_blamed) {
    ks_diagnosis found = {0};
    for (size_t i = 0; i < names.count && i < MOST_CLAIMS; i++) {
        ks_object_name named = ks_claim_named(pod->meta.namespace, names.items[i]);
        const ks_object *claim = ks_object_named(q, named);
        if (!claim || ks_in_phase(claim, "Bound")) continue;
        ks_diagnosis own = ks_diagnose_child(q, claim);
        ks_cause cause = own.finding.blame.cause;
        if (own.verdict.problem.size || own.verdict.status == KS_CURRENT ||
            cause == KS_CAUSE_UNCLAIMED)
            continue;
        if (!cause && !is_blamed && !is_being_provisioned(q, claim)) continue;
        if (!found.object || (cause && !found.finding.blame.cause)) found = own;
    }
    return found;
}

static void take_claim(ks_arena *arena, ks_diagnosis *d, const ks_diagnosis *claim) {
    ks_blame *blame = &d->finding.blame;
    d->root = ks_claim_named(claim->object->meta.namespace, claim->object->meta.name);
    d->root_step = claim->chain;
    d->finding.event = claim->finding.event;
    d->hint = claim->hint;
    blame->is_misconfiguration = claim->finding.blame.is_misconfiguration;
    blame->detail = ks_either(claim->finding.blame.detail,
                              ks_format(arena, "Waiting on %t", claim->awaited.what));
}

static void find_claim(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_object *pod = d->finding.pod;
    bool is_blamed = mentions_claims(d->finding.blame.detail);
    if (!is_blamed && ks_condition_of(pod, "PodScheduled", NULL)) return;
    ks_texts names = ks_claims_of(arena, pod);
    ks_diagnosis claim = unbound_claim(q, pod, names, is_blamed);
    if (claim.object) {
        take_claim(arena, d, &claim);
    } else if (!is_blamed) {
        return;
    } else if (names.count == 1) {
        d->root = ks_claim_named(pod->meta.namespace, names.items[0]);
    }
    ks_text which =
        d->root.name.size ? ks_describe_name(arena, d->root) : ks_text_of("a claim of the pod");
    d->hint = ks_either(
        d->hint,
        ks_format(arena, "Find out from its events why %t has no volume that the pod can use.",
                  which));
}

static void find_what_it_lacks(const ks_query *q, ks_diagnosis *d) {
    ks_find_named_root(q, d);
    if (d->hint.size == 0) find_claim(q, d);
    if (d->hint.size) return;
    bool is_silent = !ks_condition_of(d->finding.pod, "PodScheduled", NULL) && !d->finding.event;
    (is_silent ? ks_find_device_claim : ks_weigh_nodes)(q, d);
}

static void find_node(const ks_query *q, ks_diagnosis *d) {
    const ks_object *pod = d->finding.pod;
    if (pod->spec.node_name.size == 0) return;
    d->root = ks_node_named(pod->spec.node_name);
    const ks_object *node =
        ks_pod_finished(pod) || pod->removed ? NULL : ks_object_named(q, d->root);
    if (node) d->root_step = ks_diagnose_child(q, node).chain;
}

void ks_find_root(const ks_query *q, ks_diagnosis *d) {
    switch (d->finding.blame.cause) {
    case KS_CAUSE_NODE_LOST:
    case KS_CAUSE_NODE_SILENT:
        if (d->finding.pod) find_node(q, d);
        break;
    case KS_CAUSE_UNSCHEDULABLE:
        if (d->finding.pod && d->finding.pod->spec.node_name.size == 0) find_what_it_lacks(q, d);
        break;
    case KS_CAUSE_SUSPENDED: ks_quote_queue(q, d); break;
    default: ks_find_named_root(q, d); break;
    }
}
