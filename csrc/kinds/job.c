#include "kinds/job_blame.h"
#include "kinds/job_fields.h"
#include "kinds/job_stop.h"

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(ks_job),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_SELECTOR(ks_job),
        KS_OWN_TEMPLATE,
        KS_OWN(ks_job, INTEGER, "completions", completions),
        KS_OWN(ks_job, INTEGER, "parallelism", parallelism),
        KS_OWN(ks_job, BOOLEAN, "suspend", suspend)),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN(ks_job, TIME, "startTime", start_time),
        KS_OWN(ks_job, TIME, "completionTime", completion_time),
        KS_OWN(ks_job, INTEGER, "active", active),
        KS_OWN(ks_job, INTEGER, "succeeded", succeeded),
        KS_OWN(ks_job, INTEGER, "failed", failed),
        KS_OWN_OPTIONAL(ks_job, TEXT, "completedIndexes", completed_indexes),
        KS_OWN_OPTIONAL(ks_job, TEXT, "failedIndexes", failed_indexes)));
/* clang-format on */

static bool is_outcome(const ks_condition *c) {
    return ks_is_true(c, "Complete") || ks_is_true(c, "Failed");
}

static bool has_ended(const ks_object *job) {
    KS_EACH(ks_condition, c, job->status.conditions) {
        if (is_outcome(c)) return true;
    }
    return false;
}

static ks_verdict judge_outcome(ks_arena *arena, const ks_job *job, const ks_condition *c) {
    int64_t wanted = ks_or(ks_first(job->completions, job->parallelism), 1);
    if (ks_is(c->type, "Complete")) {
        return ks_current(
            ks_format(arena, "Job Completed. succeeded: %d/%d", ks_or(job->succeeded, 0), wanted));
    }
    return ks_failed("JobFailed",
                     ks_format(arena, "Job Failed. failed: %d/%d", ks_or(job->failed, 0), wanted));
}

/* Conditions decide. Counters cannot: a Job may fail with no failed pod, or run beside one. */
static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    const ks_job *job = object->own;
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (is_outcome(c)) return judge_outcome(context->arena, job, c);
        if (rules == KS_KSTATUS_RULES && job->suspend && ks_is_true(c, "Suspended")) {
            return ks_current(ks_text_of("Job is suspended"));
        }
    }
    if (rules != KS_KSTATUS_RULES) {
        return ks_in_progress("JobInProgress", ks_text_of("Job in progress"));
    }
    if (!ks_has(job->start_time)) {
        return ks_in_progress("JobNotStarted", ks_text_of("Job not started"));
    }
    return ks_current(
        ks_format(context->arena, "Job in progress. success:%d, active: %d, failed: %d",
                  ks_or(job->succeeded, 0), ks_or(job->active, 0), ks_or(job->failed, 0)));
}

static bool verify(const ks_query *q, ks_diagnosis *d) {
    ks_need_owned(q);
    if (!ks_are_needs_answered(q)) return false;
    ks_objects pods = ks_pods_of(q, d->object, false);
    if (!ks_blame_finding(q, d, ks_stopped_success(q, d->object, pods))) return false;
    d->verdict = ks_failed("PodStopped",
                           ks_format(q->context->arena,
                                     "Job counts pod %t, which was stopped before it had finished",
                                     d->finding.pod->meta.name));
    return true;
}

const ks_kind ks_job_kind = {
    .name = "Job",
    .api_version = "batch/v1",
    .plural = "jobs",
    .selectable = "status.successful:status.succeeded=0",
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .has_ended = has_ended,
    .is_judged_by_outcome = true,
    .blame = ks_blame_job,
    .verify = verify,
    .resume_hint =
        "Set spec.suspend to false, or wait for the queue that suspended the Job to admit it.",
    .owns = KS_OWNS(&ks_pod_kind),
    .selector = ks_selector_of,
    .pod_labels = ks_template_labels_of,
    .is_workload = true,
};
