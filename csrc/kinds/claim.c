#include "kinds/kind.h"

typedef struct {
    ks_text phase;
} status;

typedef struct {
    status status;
} claim;

KS_OWN_SCHEMA(status_schema, status, KS_OWN(status, TEXT, "phase", phase));
KS_OWN_SCHEMA(schema, claim, KS_OWN_NESTED(claim, STRUCT, status_schema, "status", status));

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)rules;
    const claim *own = object->own;
    ks_text phase = own->status.phase.data ? own->status.phase : ks_text_of("unknown");
    if (ks_is(phase, "Bound")) return ks_current(ks_text_of("PVC is Bound"));
    return ks_in_progress("NotBound",
                          ks_format(context->arena, "PVC is not Bound. phase: %t", phase));
}

static bool blame(const ks_inquiry *q, ks_diagnosis *d) {
    if (!ks_in_phase(d->object, "Pending")) return false;
    const ks_object *event = ks_newest_event(ks_events_of(q, d->object), NULL);
    return event && ks_is(event->event.reason, "WaitForFirstConsumer") &&
           ks_blame_event(d, KS_CAUSE_UNCLAIMED, event);
}

const ks_kind ks_claim_kind = {
    .name = "PersistentVolumeClaim",
    .api_version = "v1",
    .plural = "persistentvolumeclaims",
    .short_names = "pvc",
    .schema = &schema,
    .judge = judge,
    .blame = blame,
};
