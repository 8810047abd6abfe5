#include "kinds/workload.h"

typedef struct {
    ks_label_selector selector; /* only for its template */
    ks_text concurrency;
    bool suspend;
    ks_int last_schedule;
} cron_job;

/* clang-format off */
static const ks_schema job_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OBJECT("spec", KS_LENIENT, KS_OWN_TEMPLATE));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(cron_job),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_PART("jobTemplate", KS_LENIENT, job_schema),
        KS_OWN_OPTIONAL(cron_job, TEXT, "concurrencyPolicy", concurrency),
        KS_OWN_OPTIONAL(cron_job, BOOLEAN, "suspend", suspend)),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN_OPTIONAL(cron_job, TIME, "lastScheduleTime", last_schedule)));
/* clang-format on */

static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const cron_job *own = object->own;
    if (own->suspend)
        ks_warn(context->arena, verdict, "Suspended",
                ks_text_of("It is suspended, and starts no Jobs"));
}

/* Its newest Job is always reported, but is never a cause of the CronJob. */
static bool add_last_job(const ks_query *q, ks_diagnosis *d) {
    ks_need_owned(q);
    const ks_object *newest = ks_newest_of(ks_children_of(q, d->object, &ks_job_kind));
    if (!newest) return false;
    ks_diagnosis *last = ks_allocate(q->context->arena, sizeof *last);
    *last = ks_diagnose_child(q, newest);
    if (last->verdict.problem.size == 0) d->last_job = last;
    return false;
}

/* Of its newest Job that has ended, or that has not. Zeroed if there is none. */
static ks_diagnosis newest_run(const ks_query *q, const ks_diagnosis *d, bool has_ended) {
    ks_objects jobs = ks_children_of(q, d->object, &ks_job_kind);
    const ks_object *last = NULL;
    for (size_t i = 0; i < jobs.count; i++) {
        if (ks_has_ended(jobs.items[i]) == has_ended && (!last || ks_is_newer(jobs.items[i], last)))
            last = jobs.items[i];
    }
    if (!last) return (ks_diagnosis){0};
    return d->last_job && d->last_job->object == last ? *d->last_job : ks_diagnose_child(q, last);
}

static void warn_of_refusal(const ks_query *q, ks_diagnosis *d) {
    const cron_job *own = d->object->own;
    ks_objects events = ks_events_of(q, d->object);
    const ks_object *refusal = NULL;
    for (size_t i = 0; i < events.count; i++) {
        if (ks_is_among(ks_event_of(events.items[i])->reason,
                        "FailedCreate UnparseableSchedule InvalidSchedule UnknownTimeZone")) {
            refusal = ks_newer_event(refusal, events.items[i]);
        }
    }
    ks_int last_run =
        ks_max(own->last_schedule, d->last_job ? d->last_job->object->meta.created : (ks_int){0});
    if (refusal && ks_above(ks_event_time(refusal), last_run))
        ks_warn(q->context->arena, &d->verdict, "CannotRun", refusal->message);
}

static bool verify(const ks_query *q, ks_diagnosis *d) {
    add_last_job(q, d);
    if (q->above) return false;
    const cron_job *own = d->object->own;
    ks_diagnosis active =
        ks_is(own->concurrency, "Forbid") ? newest_run(q, d, false) : (ks_diagnosis){0};
    if (active.finding.blame.cause) {
        ks_warn_of_run(q->context->arena, d, "CannotRun", "is stuck, and no other may start",
                       &active);
    } else {
        warn_of_refusal(q, d);
    }
    ks_diagnosis last = newest_run(q, d, true);
    if (last.verdict.status == KS_FAILED)
        ks_warn_of_run(q->context->arena, d, "LastRunFailed", "failed", &last);
    return false;
}

const ks_kind ks_cron_job_kind = {
    .name = "CronJob",
    .api_version = "batch/v1",
    .plural = "cronjobs",
    .short_names = "cj",
    .schema = &schema,
    .judge = ks_judge_always_ready,
    .has_kstatus_rule = true,
    .warn = warn,
    .reports_last_job = true,
    .blame = add_last_job,
    .verify = verify,
    .owns = KS_OWNS(&ks_job_kind),
    .pod_labels = ks_template_labels_of,
    .is_workload = true,
};
