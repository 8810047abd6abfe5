#include "model/lookup.h"
#include "rules/kinds.h"

static bool is_outcome(const ks_condition *c) {
    return ks_is_true(c, "Complete") || ks_is_true(c, "Failed");
}

const ks_condition *ks_job_outcome(const ks_object *job) {
    KS_EACH(ks_condition, c, job->status.conditions) {
        if (is_outcome(c)) return c;
    }
    return NULL;
}

const ks_condition *ks_job_failure(const ks_object *job) {
    const ks_condition *target = ks_holds(job, "FailureTarget");
    return target ? target : ks_holds(job, "Failed");
}

static ks_verdict judge_outcome(ks_arena *arena, const ks_object *job, const ks_condition *c) {
    int64_t wanted = ks_or(ks_first(job->spec.completions, job->spec.parallelism), 1);
    if (ks_is(c->type, "Complete")) {
        return ks_current(ks_format(arena, "Job Completed. succeeded: %d/%d",
                                    ks_or(job->status.succeeded, 0), wanted));
    }
    return ks_failed("JobFailed", ks_format(arena, "Job Failed. failed: %d/%d",
                                            ks_or(job->status.failed, 0), wanted));
}

/* Conditions decide. Counters cannot: a Job may fail with no failed pod, or run beside one. */
ks_verdict ks_judge_job(ks_context *context, const ks_object *job, ks_rule_set rules) {
    const ks_status *status = &job->status;
    KS_EACH(ks_condition, c, status->conditions) {
        if (is_outcome(c)) return judge_outcome(context->arena, job, c);
        if (rules == KS_KSTATUS_RULES && job->spec.suspend && ks_is_true(c, "Suspended")) {
            return ks_current(ks_text_of("Job is suspended"));
        }
    }
    if (rules != KS_KSTATUS_RULES) {
        return ks_in_progress("JobInProgress", ks_text_of("Job in progress"));
    }
    if (!ks_has(status->start_time)) {
        return ks_in_progress("JobNotStarted", ks_text_of("Job not started"));
    }
    return ks_current(
        ks_format(context->arena, "Job in progress. success:%d, active: %d, failed: %d",
                  ks_or(status->succeeded, 0), ks_or(status->active, 0), ks_or(status->failed, 0)));
}
