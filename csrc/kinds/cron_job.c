#include "kinds/kind.h"

/* Whatever its verdict, it tells of its newest Job, which is no cause of its own. */
static bool add_last_job(const ks_inquiry *q, ks_diagnosis *d) {
    ks_need_owned(q);
    const ks_object *newest = ks_newest_of(ks_children_of(q, d->object, &ks_job_kind));
    if (!newest) return false;
    ks_diagnosis *last = ks_allocate(q->context->arena, sizeof *last);
    *last = ks_diagnose_child(q, newest);
    if (last->verdict.problem.size == 0) d->last_job = last;
    return false;
}

const ks_kind ks_cron_job_kind = {
    .name = "CronJob",
    .api_version = "batch/v1",
    .plural = "cronjobs",
    .short_names = "cj",
    .judge = ks_judge_always_ready,
    .reports_last_job = true,
    .blame = add_last_job,
    .doubt = add_last_job,
    .owns = KS_OWNS(&ks_job_kind),
    .is_workload = true,
};
