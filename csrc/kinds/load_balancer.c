#include "kinds/load_balancer.h"

static bool blame_controller(const ks_query *q, ks_diagnosis *d, const ks_object *failure) {
    d->hint = ks_format(
        q->context->arena,
        "Give the load balancer's controller what its event says it lacks, or correct %t %t.",
        d->object->kind, d->object->meta.name);
    return ks_blame_event(d, KS_CAUSE_PROVISIONING_FAILED, failure);
}

bool ks_blame_load_balancer(const ks_query *q, ks_diagnosis *d) {
    if (d->verdict.status != KS_IN_PROGRESS) return false;
    const ks_object *failure =
        ks_provisioning_failure(ks_events_of(q, d->object), "EnsuredLoadBalancer");
    return failure && blame_controller(q, d, failure);
}

/* Most of its other events tell of an attempt, of its nodes, or of another controller's work. */
static bool is_success(const ks_object *event) {
    ks_text reason = ks_event_of(event)->reason;
    if (ks_is(reason, "Sync")) return !ks_mentions(event->message, "Scheduled for sync");
    return ks_mentions(reason, "Success") || ks_ends_with(reason, "Succeeded") ||
           ks_starts_with(reason, ks_text_of("Ensured")) ||
           ks_is_among(reason, "Reconciled Synced IPAllocated AddedOrUpdated");
}

/* A controller that still fails tries again within 5 minutes, or with a back-off that doubles. */
static bool has_stopped_failing(ks_context *context, const ks_object *failure) {
    enum { SHORTEST_PAUSE = 6 * 60, LONGEST_PAUSE = 20 * 60 };
    int64_t pause = ks_or(ks_event_time(failure), 0) - ks_or(ks_event_first_time(failure), 0);
    pause = pause < SHORTEST_PAUSE ? SHORTEST_PAUSE : pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE;
    return ks_outlasted(context, ks_event_time(failure), pause);
}

bool ks_blame_refused_update(const ks_query *q, ks_diagnosis *d) {
    ks_objects events = ks_events_of(q, d->object), refusals = {0};
    const ks_object *success = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        ks_text reason = ks_event_of(event)->reason;
        bool is_warning = ks_is(ks_event_of(event)->type, "Warning");
        if (ks_mentions(reason, "Fail") || ks_mentions(reason, "Error") ||
            (is_warning && ks_is_among(reason, "Sync Translate Rejected"))) {
            ks_objects_add(q->context->arena, &refusals, event);
        } else if (!is_warning && is_success(event)) {
            success = ks_newer_event(success, event);
        }
    }
    const ks_object *failure = ks_provisioning_failure(refusals, "");
    if (!failure || (success && ks_newer_event(failure, success) == success) ||
        has_stopped_failing(q->context, failure))
        return false;
    d->verdict = ks_in_progress("UpdateRefused", ks_text_of("Its controller cannot apply it"));
    return blame_controller(q, d, failure);
}
