#include "explain/named_root.h"

#include "model/event.h"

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

static const mention needed_by_scheduler[] = {
    {"PersistentVolumeClaim", "persistentvolumeclaim \"", "\" not found", CREATE, false},
    {"ResourceClaim", "resourceclaim.resource.k8s.io \"", "\" not found", CREATE, false},
    {"ResourceClaim", "could not find ResourceClaim \"", "\"", CREATE, false},
    {"ResourceClaimTemplate", "resourceclaimtemplate.resource.k8s.io \"", "\" not found", CREATE,
     false},
    {"DeviceClass", "deviceclass.resource.k8s.io \"", "\" not found", CREATE, true},
    {"DeviceClass", "device class ", " does not exist", CREATE, true},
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

bool ks_is_a_name(ks_text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (!ks_is_alphanumeric(text.data[i]) && text.data[i] != '-' && text.data[i] != '.')
            return false;
    }
    return text.size > 0 && *text.data != '-';
}

static void find_mention(ks_arena *arena, ks_diagnosis *d, const mention *m) {
    for (; m->kind; m++) {
        ks_text rest = ks_after(d->finding.blame.detail, m->before);
        ks_text name = m->after ? ks_before(rest, m->after) : rest;
        name = ks_either(ks_after(name, "/"), name);
        if (!ks_is_a_name(name)) continue;
        ks_text namespace =
            m->is_cluster_scoped ? (ks_text){0} : ks_blamed_object(d)->meta.namespace;
        d->root = (ks_object_name){ks_text_of(m->kind), namespace, name};
        d->hint = ks_format(arena, m->hint, ks_describe_name(arena, d->root));
        return;
    }
}

/* As in "couldn't find key url in Secret shop/database". */
static void find_missing_key(ks_arena *arena, ks_diagnosis *d) {
    ks_text rest = ks_after(d->finding.blame.detail, "couldn't find key "),
            place = ks_after(rest, " in ");
    ks_object_name named = {ks_before(place, " "), ks_blamed_object(d)->meta.namespace,
                            ks_after(place, "/")};
    if (!ks_is_among(named.kind, "Secret ConfigMap") || !ks_is_a_name(named.name)) return;
    d->root = named;
    d->hint = ks_format(arena, "Add the key %t to %t.", ks_before(rest, " in "),
                        ks_describe_name(arena, named));
}

/* For a volume, the kubelet names the key and the volume, and not the object. */
static void find_missing_item(ks_arena *arena, ks_diagnosis *d) {
    ks_text words = d->finding.blame.detail, rest = ks_after(words, "references non-existent ");
    ks_text key = ks_after(rest, " key: "), volume = ks_before(ks_after(words, "volume \""), "\"");
    if (key.size == 0 || volume.size == 0) return;
    const char *kind = ks_starts_with(rest, ks_text_of("secret")) ? "Secret" : "ConfigMap";
    d->hint = ks_format(arena, "Add the key %t to the %s of volume %t.", key, kind, volume);
}

static bool was_pull_refused(ks_objects events) {
    for (size_t i = 0; i < events.count; i++) {
        if (ks_mentions_any(events.items[i]->message, "authoriz|denied|403 Forbidden")) return true;
    }
    return false;
}

/* Many pods name a pull secret that they do not need, so it takes a refusal too. */
static void find_pull_secret(const ks_query *q, ks_diagnosis *d) {
    ks_objects events = ks_events_of(q, d->finding.pod);
    const ks_object *lack = ks_newest_event(events, "FailedToRetrieveImagePullSecret");
    if (!lack || !was_pull_refused(events)) return;
    ks_text names = ks_before(ks_after(lack->message, "("), ")");
    ks_text name = ks_either(ks_before(names, ","), names);
    if (!ks_is_a_name(name)) return;
    d->root = (ks_object_name){ks_text_of("Secret"), d->finding.pod->meta.namespace, name};
    d->hint = ks_format(q->context->arena, "Create %t, with the credentials of the registry.",
                        ks_describe_name(q->context->arena, d->root));
}

void ks_find_named_root(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    switch (d->finding.blame.cause) {
    case KS_CAUSE_UNSCHEDULABLE:
        find_mention(arena, d, needed_by_scheduler);
        d->finding.blame.is_misconfiguration |= d->root.name.size > 0;
        break;
    case KS_CAUSE_CONFIG_ERROR:
    case KS_CAUSE_VOLUME_MOUNT:
        find_missing_key(arena, d);
        find_missing_item(arena, d);
        find_mention(arena, d, needed_by_kubelet);
        break;
    case KS_CAUSE_IMAGE_PULL:
        if (d->finding.pod && !d->finding.blame.is_transient) find_pull_secret(q, d);
        break;
    case KS_CAUSE_QUOTA_EXCEEDED: find_mention(arena, d, quotas); break;
    case KS_CAUSE_ADMISSION_DENIED: find_mention(arena, d, needed_for_admission); break;
    default: break;
    }
}
