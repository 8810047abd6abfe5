#include "explain/root.h"

#include "model/event.h"
#include "model/lookup.h"
#include "model/references.h"
#include "rules/pod_cause.h"

enum {
    SLOW_START = 10, /* until then, an unready pod is not worth a look at its node */
    MOST_CLAIMS = 16,
};

ks_text ks_describe_name(ks_arena *arena, ks_object_name named) {
    return ks_format(arena, named.namespace.size ? "%t %t in namespace %t" : "%t %t", named.kind,
                     named.name, named.namespace);
}

/* How the kubelet and the API server name an object that they lack, or that refuses a pod. */
typedef struct {
    const char *kind, *before, *after, *hint;
    bool is_cluster_scoped;
} mention;

#define CREATE "Create %t."
#define RAISE "Raise %t, or free some of it."

static const mention needed_by_kubelet[] = {
    {"Secret", "secret \"", "\" not found", CREATE, false},
    {"Secret", "secrets \"", "\" not found", CREATE, false},
    {"ConfigMap", "configmap \"", "\" not found", CREATE, false},
    {"ConfigMap", "configmaps \"", "\" not found", CREATE, false},
    {0},
};

static const mention quotas[] = {
    {"ResourceQuota", "exceeded quota: ", ",", RAISE, false},
    {"ResourceQuota", "exceeded quota: ", NULL, RAISE, false},
    {"ResourceQuota", "failed quota: ", ":",
     "Give every container the requests and limits that %t demands.", false},
    {"ResourceQuota", "status unknown for quota: ", ",",
     "Check the controller manager, which has yet to count the use of %t.", false},
    {0},
};

static const mention needed_for_admission[] = {
    {"ServiceAccount", "serviceaccount \"", "\" not found", CREATE, false},
    {"PriorityClass", "no PriorityClass with name ", " was found", CREATE, true},
    {"RuntimeClass", "RuntimeClass \"", "\" not found", CREATE, true},
    {0},
};

static bool is_a_name(ks_text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (!ks_is_alphanumeric(text.data[i]) && text.data[i] != '-' && text.data[i] != '.')
            return false;
    }
    return text.size > 0;
}

static void find_mention(ks_arena *arena, ks_diagnosis *d, const mention *m) {
    for (; m->kind; m++) {
        ks_text rest = ks_after(d->suspect.blame.detail, m->before);
        ks_text name = m->after ? ks_before(rest, m->after) : rest;
        if (!is_a_name(name)) continue;
        ks_text namespace = m->is_cluster_scoped ? (ks_text){0} : ks_holder_of(d)->meta.namespace;
        d->root = (ks_object_name){ks_text_of(m->kind), namespace, name};
        d->hint = ks_format(arena, m->hint, ks_describe_name(arena, d->root));
        return;
    }
}

/* As in "couldn't find key url in Secret shop/database". */
static void find_missing_key(ks_arena *arena, ks_diagnosis *d) {
    ks_text rest = ks_after(d->suspect.blame.detail, "couldn't find key "),
            place = ks_after(rest, " in ");
    ks_object_name named = {ks_before(place, " "), ks_holder_of(d)->meta.namespace,
                            ks_after(place, "/")};
    if (!ks_is_among(named.kind, "Secret ConfigMap") || !is_a_name(named.name)) return;
    d->root = named;
    d->hint = ks_format(arena, "Add the key %t to %t.", ks_before(rest, " in "),
                        ks_describe_name(arena, named));
}

static bool tells_of_claims(ks_text message) {
    return ks_mentions(message, "PersistentVolumeClaim") ||
           ks_mentions(message, "persistentvolumeclaim") ||
           ks_mentions(message, "persistent volumes to bind") ||
           ks_mentions(message, "binding volumes");
}

static bool is_being_provisioned(const ks_inquiry *q, const ks_object *claim) {
    ks_objects events = ks_events_at_hand(q, claim);
    return ks_newest_event(events, "ExternalProvisioning") ||
           ks_newest_event(events, "Provisioning");
}

/* A scheduler says nothing of a pod while it waits for a volume to be made for it. */
static ks_diagnosis unbound_claim(const ks_inquiry *q, const ks_object *pod, ks_texts names,
                                  bool is_blamed) {
    ks_diagnosis found = {0};
    for (size_t i = 0; i < names.count && i < MOST_CLAIMS; i++) {
        ks_object_name named = ks_claim_named(pod->meta.namespace, names.items[i]);
        ks_need_named(q, named);
        const ks_object *claim = ks_object_named(q, named);
        if (!claim) continue;
        ks_diagnosis own = ks_diagnose_child(q, claim);
        ks_cause cause = own.suspect.blame.cause;
        if (own.verdict.problem.size || own.verdict.status == KS_CURRENT ||
            cause == KS_CAUSE_UNCLAIMED)
            continue;
        if (!cause && !is_blamed && !is_being_provisioned(q, claim)) continue;
        if (!found.object || (cause && !found.suspect.blame.cause)) found = own;
    }
    return found;
}

static void take_claim(ks_arena *arena, ks_diagnosis *d, const ks_diagnosis *claim) {
    ks_blame *blame = &d->suspect.blame;
    d->root = ks_claim_named(claim->object->meta.namespace, claim->object->meta.name);
    d->root_step = claim->chain;
    d->suspect.event = claim->suspect.event;
    d->hint = claim->hint;
    blame->is_misconfiguration = claim->suspect.blame.is_misconfiguration;
    blame->detail = ks_either(claim->suspect.blame.detail,
                              ks_format(arena, "Waiting on %t", claim->awaited.what));
}

static void find_claim(const ks_inquiry *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_object *pod = d->suspect.pod;
    ks_text absent = ks_absent_claim(d->suspect.blame.detail);
    if (is_a_name(absent)) {
        d->root = ks_claim_named(pod->meta.namespace, absent);
        d->hint = ks_format(arena, CREATE, ks_describe_name(arena, d->root));
        return;
    }
    bool is_blamed = tells_of_claims(d->suspect.blame.detail);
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

static void find_node(const ks_inquiry *q, ks_diagnosis *d) {
    const ks_object *pod = d->suspect.pod;
    if (pod->spec.node_name.size == 0) return;
    d->root = ks_node_named(pod->spec.node_name);
    const ks_object *node = ks_pod_finished(pod) ? NULL : ks_object_named(q, d->root);
    if (node) d->root_step = ks_diagnose_child(q, node).chain;
}

/* The node controller marks a pod unready, and only its kubelet could say so of its containers. */
static bool was_marked_unready(const ks_object *pod) {
    return ks_holds(pod, "ContainersReady") && ks_closed_gate(pod).size == 0;
}

static bool may_be_stranded(ks_context *context, const ks_object *pod) {
    if (ks_is_deleting(pod)) return ks_elapsed(context, pod->meta.deletion, 0);
    if (ks_holds(pod, "Ready")) return false;
    ks_int since = ks_troubled_since(pod);
    return was_marked_unready(pod) || !ks_has(since) || ks_elapsed(context, since, SLOW_START);
}

/* Only the node of the pod that is named is read, so a rollout does not read the whole cluster. */
static void need_node(const ks_inquiry *q, const ks_diagnosis *d) {
    const ks_object *pod = d->suspect.pod ? d->suspect.pod : d->awaited.pod;
    if (!pod || pod->spec.node_name.size == 0 || ks_pod_finished(pod) || pod->removed) return;
    if (d->suspect.pod || may_be_stranded(q->context, pod))
        ks_need_named(q, ks_node_named(pod->spec.node_name));
}

void ks_find_root(const ks_inquiry *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    need_node(q, d);
    switch (d->suspect.blame.cause) {
    case KS_CAUSE_NODE_LOST:
    case KS_CAUSE_NODE_SILENT:
        if (d->suspect.pod) find_node(q, d);
        break;
    case KS_CAUSE_UNSCHEDULABLE:
        if (d->suspect.pod && d->suspect.pod->spec.node_name.size == 0) find_claim(q, d);
        break;
    case KS_CAUSE_CONFIG_ERROR:
    case KS_CAUSE_VOLUME_MOUNT:
        find_missing_key(arena, d);
        find_mention(arena, d, needed_by_kubelet);
        break;
    case KS_CAUSE_QUOTA_EXCEEDED: find_mention(arena, d, quotas); break;
    case KS_CAUSE_ADMISSION_DENIED: find_mention(arena, d, needed_for_admission); break;
    default: break;
    }
}
