#include "explain/named_root.h"
#include "kinds/kind.h"

typedef struct {
    ks_text phase;
} claim;

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(claim),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN(claim, TEXT, "phase", phase)));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)rules;
    const claim *own = object->own;
    ks_text phase = own->phase.data ? own->phase : ks_text_of("unknown");
    if (ks_is(phase, "Bound")) return ks_current(ks_text_of("PVC is Bound"));
    return ks_in_progress("NotBound",
                          ks_format(context->arena, "PVC is not Bound. phase: %t", phase));
}

static ks_text missing_class(const ks_object *event) {
    return ks_before(ks_after(event->message, "storageclass.storage.k8s.io \""), "\" not found");
}

static bool blame_failure(ks_arena *arena, ks_diagnosis *d, const ks_object *failure) {
    ks_text words = failure->message, named = ks_describe_name(arena, ks_name_of(d->object));
    ks_text class = missing_class(failure);
    bool has_no_class = ks_mentions(words, "no storage class is set");
    bool is_mismatched = ks_is(ks_event_of(failure)->reason, "VolumeMismatch");
    if (class.size) {
        d->hint =
            ks_format(arena, "Create StorageClass %t, or recreate %t with a class that exists.",
                      class, named);
    } else if (has_no_class) {
        d->hint = ks_format(
            arena, "Make a StorageClass the default, or create a PersistentVolume that fits %t.",
            named);
    } else if (is_mismatched) {
        d->hint = ks_format(arena, "Make %t and the volume that it names agree.", named);
    } else {
        d->hint = ks_format(
            arena, "Check the provisioner of %t, and give it what its event says it lacks.", named);
    }
    ks_blame_event(d, KS_CAUSE_PROVISIONING_FAILED, failure);
    d->finding.blame.is_misconfiguration = class.size || has_no_class || is_mismatched;
    return true;
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    if (!ks_in_phase(d->object, "Pending")) return false;
    ks_objects events = ks_events_of(q, d->object);
    const ks_object *last = ks_newest_event(events, NULL);
    if (!last) return false;
    if (ks_is(ks_event_of(last)->reason, "WaitForFirstConsumer"))
        return ks_blame_event(d, KS_CAUSE_UNCLAIMED, last);
    const ks_object *failure = ks_provisioning_failure(events, "ProvisioningSucceeded");
    /* A provisioner begins again after each failure, but only once there is a class. */
    bool has_class = ks_is_among(ks_event_of(last)->reason, "Provisioning ExternalProvisioning");
    if (failure && !(has_class && missing_class(failure).size))
        return blame_failure(q->context->arena, d, failure);
    d->awaited.what = ks_format(q->context->arena, "a volume for claim %t (%t)",
                                d->object->meta.name, last->message);
    d->awaited.since = d->object->meta.created;
    return false;
}

const ks_kind ks_claim_kind = {
    .name = "PersistentVolumeClaim",
    .api_version = "v1",
    .plural = "persistentvolumeclaims",
    .short_names = "pvc",
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .blame = blame,
    .edges = ks_edge_by_name,
    .is_referred_to = true,
};
