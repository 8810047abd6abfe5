#include "compat/task.h"

#include "kinds/job_blame.h"
#include "kinds/job_fields.h"
#include "kinds/job_stop.h"
#include "rules/restart.h"

static ks_condition *add(ks_task *task, const char *type, const char *reason, const char *message,
                         ks_int time) {
    ks_condition *condition = &task->conditions[task->count++];
    *condition = (ks_condition){ks_text_of(type), ks_text_of("True"), ks_text_of(reason),
                                ks_text_of(message), .changed = time};
    return condition;
}

/* The terminated container that Korifi reports, or else why it gives up. */
static const char *find_as_korifi(ks_objects pods, ks_text name, const ks_terminated **ending) {
    if (pods.count > 1) return "found more than one pod";
    if (pods.count == 0) return "no pods found";
    KS_EACH(ks_container_status, c, pods.items[0]->status.containers) {
        if (!ks_same(c->name, name)) continue;
        *ending = c->state.terminated;
        return *ending ? NULL : "no terminated state found";
    }
    return "no workload container found";
}

static ks_objects without_other_jobs_pods(ks_arena *arena, const ks_object *job, ks_objects pods) {
    ks_objects own = {0};
    for (size_t i = 0; i < pods.count; i++) {
        const ks_owner *owner = ks_controller_of(pods.items[i]);
        if (!owner || !job->meta.uid.size || ks_same(owner->uid, job->meta.uid)) {
            ks_objects_add(arena, &own, pods.items[i]);
        }
    }
    return own;
}

/* A container that ended well says nothing about the failure, even if it is the one named. */
static const ks_terminated *failed_exit(const ks_object *pod, ks_text name) {
    const ks_container_status *container = ks_container_named(pod, name);
    const ks_terminated *ending = container ? ks_last_exit(container) : NULL;
    return ending && ks_or(ending->exit_code, 0) != 0 ? ending : NULL;
}

static ks_finding find_without_events(ks_context *context, const ks_object *job, ks_objects pods,
                                      ks_finding (*find)(const ks_query *, const ks_object *,
                                                         ks_objects)) {
    ks_graph empty = {0};
    ks_needs unmet = {0};
    const ks_query q = {context, &empty, &unmet, job, NULL};
    return find(&q, job, without_other_jobs_pods(context->arena, job, pods));
}

static void describe_exit(ks_arena *arena, ks_condition *failure, const ks_terminated *ending) {
    failure->reason = ending->reason;
    failure->message = ks_format(arena, "Failed with exit code: %d", ks_or(ending->exit_code, 0));
}

/* For these the kubelet's own word, Error or OOMKilled, already says it. */
static bool says_more_than_exit(ks_cause cause) {
    return cause && cause != KS_CAUSE_APP_ERROR && cause != KS_CAUSE_OOM &&
           cause != KS_CAUSE_UNKNOWN;
}

/* `failure` has the Job's own words, which stay if no pod says more. */
static void describe_by_default(ks_context *context, ks_condition *failure, const ks_object *job,
                                ks_objects pods, ks_text name) {
    bool is_late = ks_is(failure->reason, "DeadlineExceeded");
    ks_finding found =
        find_without_events(context, job, pods, is_late ? ks_pod_behind_deadline : ks_last_to_fail);
    if (!found.pod) return;
    const ks_terminated *ending = failed_exit(found.pod, name);
    if (!ending && found.blame.container.size)
        ending = failed_exit(found.pod, found.blame.container);
    if (ending) describe_exit(context->arena, failure, ending);
    if (!says_more_than_exit(found.blame.cause)) return;
    failure->reason = ks_text_of(ks_cause_name(found.blame.cause));
    if (found.blame.detail.size == 0) return;
    failure->message =
        ending ? ks_format(context->arena, "%t; %t", failure->message, found.blame.detail)
               : found.blame.detail;
}

static void add_failure(ks_context *context, ks_task *task, const ks_object *job, ks_objects pods,
                        ks_text container, bool as_korifi) {
    const ks_job *own = job->own;
    const ks_condition *failed = ks_condition_of(job, "Failed", as_korifi ? NULL : "True");
    if (!failed || (as_korifi && ks_or(own->failed, 0) <= 0)) return;

    ks_condition *added = add(task, "Failed", "", "", (ks_int){0});
    KS_EACH(ks_condition, c, job->status.conditions) {
        bool counts = as_korifi ? ks_is(c->type, "Failed") : ks_is_true(c, "Failed");
        if (counts) added->changed = ks_max(added->changed, c->changed);
    }
    if (!as_korifi) {
        added->reason = failed->reason;
        added->message = failed->message;
        describe_by_default(context, added, job, pods, container);
        return;
    }
    const ks_terminated *ending = NULL;
    const char *problem = find_as_korifi(pods, container, &ending);
    if (ending) {
        describe_exit(context->arena, added, ending);
    } else {
        task->problem =
            ks_format(context->arena, "failed to get container status: %s for job %t:%t", problem,
                      job->meta.namespace, job->meta.name);
    }
}

/* What metav1.Condition takes for a reason. */
static bool is_valid_reason(ks_text reason) {
    enum { LONGEST_REASON = 1024 };
    if (reason.size == 0 || reason.size > LONGEST_REASON) return false;
    for (size_t i = 0; i < reason.size; i++) {
        char c = reason.data[i];
        bool is_separator = (c == ',' || c == ':') && i < reason.size - 1;
        bool is_allowed = ks_is_alphanumeric(c) || c == '_' || is_separator;
        if (!is_allowed || (i == 0 && (!ks_is_alphanumeric(c) || ks_is_digit(c)))) return false;
    }
    return true;
}

/* A standard definition refuses a condition with no time, an odd reason or a long message. A
 * missing time is the one before it, so that the same Job always gives the same conditions. */
static void make_standard(ks_arena *arena, ks_task *task, ks_int first_time) {
    enum { LONGEST_MESSAGE = 32768 };
    for (size_t i = 0; i < task->count; i++) {
        ks_condition *c = &task->conditions[i];
        c->changed = ks_first(c->changed, i ? c[-1].changed : first_time);
        if (!is_valid_reason(c->reason)) {
            if (c->reason.size) c->message = ks_format(arena, "%t: %t", c->reason, c->message);
            c->reason = ks_text_of("job_failed");
        }
        if (c->message.size <= LONGEST_MESSAGE) continue;
        c->message.size = LONGEST_MESSAGE;
        while (c->message.size && (c->message.data[c->message.size] & 0xC0) == 0x80) {
            c->message.size--;
        }
    }
}

ks_task ks_task_of(ks_context *context, const ks_object *job, ks_objects pods, ks_text container,
                   bool as_korifi) {
    const ks_job *own = job->own;
    ks_task task = {0};
    add(&task, "Initialized", "job_created", "Job created", (ks_int){0});
    if (ks_has(own->start_time)) {
        add(&task, "Started", "job_started", "Job started", own->start_time);
    } else if (as_korifi) {
        return task;
    }

    const ks_condition *complete = as_korifi ? NULL : ks_holds(job, "Complete");
    if (complete || (as_korifi && ks_or(own->succeeded, 0) > 0 && ks_has(own->completion_time))) {
        ks_int time = ks_first(own->completion_time, complete ? complete->changed : (ks_int){0});
        ks_finding stop = as_korifi ? (ks_finding){0}
                                    : find_without_events(context, job, pods, ks_stopped_success);
        if (stop.pod) {
            add(&task, "Failed", ks_cause_name(stop.blame.cause), "Stopped before it had finished",
                time);
        } else {
            add(&task, "Succeeded", "job_succeeded", "Job succeeded", time);
        }
    }
    if (!complete) add_failure(context, &task, job, pods, container, as_korifi);
    ks_int created = ks_first(job->meta.created, own->start_time);
    if (!as_korifi)
        make_standard(context->arena, &task, ks_first(created, ks_int_of(context->now)));
    return task;
}
