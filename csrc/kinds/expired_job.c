#include "kinds/expired_job.h"

#include "kinds/job_fields.h"
#include "kinds/registry.h"
#include "model/event.h"

/* The Job controller writes one of these at the end. */
static bool is_outcome(const ks_object *event) {
    return ks_mentions_any(ks_event_of(event)->reason, "Completed|BackoffLimitExceeded|"
                                                       "DeadlineExceeded|PodFailurePolicy|"
                                                       "FailedIndexes");
}

const ks_object *ks_expired_job(ks_arena *arena, ks_text namespace, ks_text name,
                                ks_objects events) {
    const ks_object *start = NULL, *outcome = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (!ks_is_event(event) || !event->involved || !ks_is(event->involved->kind, "Job"))
            continue;
        if (is_outcome(event)) outcome = ks_newer_event(outcome, event);
        if (ks_mentions_any(ks_event_of(event)->reason, "SuccessfulCreate|FailedCreate"))
            start = ks_newer_event(start, event);
    }
    bool has_ended = outcome && (!start || ks_same(outcome->involved->uid, start->involved->uid) ||
                                 ks_above(ks_event_time(outcome), ks_event_time(start)));
    if (start && !has_ended) return NULL;

    bool has_failed = outcome && ks_is(ks_event_of(outcome)->type, "Warning");
    ks_job *own = ks_allocate(arena, sizeof *own);
    *own = (ks_job){.succeeded = ks_int_of(!has_failed), .failed = ks_int_of(has_failed)};
    ks_object *job = ks_allocate(arena, sizeof *job);
    *job = (ks_object){ks_text_of(ks_job_kind.api_version), ks_text_of(ks_job_kind.name),
                       .meta = {name, namespace}, .type = &ks_job_kind, .own = own};
    ks_condition *end = KS_ADD(arena, job->status.conditions);
    *end = (ks_condition){ks_text_of(has_failed ? "Failed" : "Complete"),
                          .status = ks_text_of("True")};
    if (!outcome) return job;
    job->meta.uid = outcome->involved->uid;
    end->reason = ks_event_of(outcome)->reason;
    end->message = outcome->message;
    end->changed = ks_event_time(outcome);
    return job;
}
