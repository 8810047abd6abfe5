#include "base/quantity.h"
#include "explain/named_root.h"
#include "kinds/volume.h"

typedef struct {
    ks_storage asked;
    ks_text phase, capacity, resize;
} claim;

/* clang-format off */
static const ks_schema resources_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OBJECT("requests", KS_LENIENT,
        KS_OWN_OPTIONAL(claim, TEXT, "storage", asked.size)));
static const ks_schema spec_schema = KS_OWN_SCHEMA(0,
    KS_OWN_STORAGE,
    KS_OWN_SELECTOR(ks_storage),
    KS_OWN_OPTIONAL(ks_storage, TEXT, "volumeName", counterpart),
    KS_OWN_PART("resources", KS_LENIENT, resources_schema));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(claim),
    KS_OWN_PART("spec", KS_LENIENT, spec_schema),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN(claim, TEXT, "phase", phase),
        KS_OWN_OBJECT("capacity", KS_LENIENT,
            KS_OWN_OPTIONAL(claim, TEXT, "storage", capacity)),
        KS_OWN_OBJECT("allocatedResourceStatuses", KS_LENIENT,
            KS_OWN_OPTIONAL(claim, TEXT, "storage", resize))));
/* clang-format on */

static bool is_too_small(const claim *own) {
    double capacity = ks_quantity_parse(own->capacity);
    return capacity > 0 && ks_is_more(ks_quantity_parse(own->asked.size), capacity);
}

static const ks_condition *resize_error(const ks_object *object) {
    const ks_condition *error = ks_holds(object, "ControllerResizeError");
    return error ? error : ks_holds(object, "NodeResizeError");
}

static bool cannot_grow(const claim *own) {
    return ks_ends_with(own->resize, "Infeasible") || ks_ends_with(own->resize, "Failed");
}

/* The volume has grown, and its file system will when a pod next mounts it. */
static bool awaits_restart(const ks_object *object) {
    return ks_holds(object, "FileSystemResizePending") && !resize_error(object) &&
           !cannot_grow(object->own);
}

static ks_text describe_size(ks_arena *arena, const claim *own) {
    return ks_format(arena, "It has %t, and asks for %t", own->capacity, own->asked.size);
}

static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    if (!is_too_small(object->own)) return;
    ks_warn(context->arena, verdict, "ResizePending",
            ks_format(context->arena, "%t, which it gets once its pod restarts",
                      describe_size(context->arena, object->own)));
}

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    const claim *own = object->own;
    if (rules == KS_DEFAULT_RULES && ks_is(own->phase, "Bound") && is_too_small(own) &&
        !awaits_restart(object))
        return ks_in_progress("ResizePending", describe_size(context->arena, own));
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

static const ks_object *resize_failure(ks_objects events) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        if (ks_is_among(ks_event_of(events.items[i])->reason,
                        "VolumeResizeFailed FileSystemResizeFailed VolumeResizeSuccessful "
                        "FileSystemResizeSuccessful FileSystemResizeRequired"))
            newest = ks_newer_event(newest, events.items[i]);
    }
    return newest && ks_ends_with(ks_event_of(newest)->reason, "Failed") ? newest : NULL;
}

static bool blame_resize(const ks_query *q, ks_diagnosis *d) {
    const claim *own = d->object->own;
    const ks_condition *error = resize_error(d->object);
    const ks_object *event = error ? NULL : resize_failure(ks_events_of(q, d->object));
    if (!error && !event && !cannot_grow(own)) return false;
    d->hint = ks_format(
        q->context->arena, "Give the resizer of %t what it lacks, or ask for less than %t.",
        ks_describe_name(q->context->arena, ks_name_of(d->object)), own->asked.size);
    return event ? ks_blame_event(d, KS_CAUSE_PROVISIONING_FAILED, event)
                 : ks_blame_condition(d, KS_CAUSE_PROVISIONING_FAILED,
                                      error ? error : &(ks_condition){.message = own->resize});
}

/* An event may be the only sign that its file system failed to grow. */
static bool verify(const ks_query *q, ks_diagnosis *d) {
    if (!is_too_small(d->object->own) || !blame_resize(q, d)) return false;
    d->verdict = ks_in_progress("ResizePending", describe_size(q->context->arena, d->object->own));
    return true;
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    if (ks_is(d->verdict.reason, "ResizePending")) return blame_resize(q, d);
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

/* Volumes that exist matter only to a claim for which none will be made. */
static void find_field(const ks_query *q, ks_diagnosis *d, const ks_object *object) {
    ks_arena *arena = q->context->arena;
    const claim *own = object->own;
    const ks_blame *blame = &d->finding.blame;
    bool is_static = blame->is_misconfiguration ||
                     ks_mentions_any(blame->detail, "volumes to bind|no-provisioner");
    if (!is_static || !ks_in_phase(object, "Pending")) return;
    ks_setting unmet = ks_unmet_by_volumes(q, object);
    bool lacks_class = d->finding.event && missing_class(d->finding.event).size;
    /* A class need not exist for a volume to be of it. */
    if (lacks_class && (unmet.path.size == 0 || ks_is(unmet.path, "storageClassName"))) {
        d->field = (ks_setting){ks_text_of("storageClassName"), own->asked.class,
                                ks_format(arena, "There is no such StorageClass%s%t",
                                          unmet.path.size ? ". " : "", unmet.message)};
    } else if (unmet.path.size) {
        d->field = unmet;
        d->hint = ks_format(arena, "Recreate %t so that it fits that volume, or add one that fits.",
                            ks_describe_name(arena, ks_name_of(object)));
    }
}

const ks_kind ks_claim_kind = {
    .name = "PersistentVolumeClaim",
    .api_version = "v1",
    .plural = "persistentvolumeclaims",
    .short_names = "pvc",
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .warn = warn,
    .blame = blame,
    .verify = verify,
    .find_field = find_field,
    .edges = ks_edge_by_name,
    .is_referred_to = true,
    .is_shown_if_troubled = true,
};
