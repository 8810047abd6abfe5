#include "kinds/custom/work.h"

#include "kinds/autoscaler.h"
#include "kinds/custom/conventions.h"
#include "kinds/custom/delegates.h"
#include "kinds/custom/fields.h"
#include "kinds/custom/known.h"
#include "kinds/custom/owned.h"
#include "kinds/kind.h"
#include "kinds/lifecycle.h"
#include "rules/restart.h"

/* An object of the present work, as a query whose `above` leads back to the custom resource. */
typedef KS_LIST(const ks_query *) parts;

static bool is_workload(const ks_object *object) { return ks_is_long_running(object->type); }

static bool may_have_work(const ks_object *object) {
    if (!object->type->is_custom) return object->type == &ks_cron_job_kind;
    const ks_known_kind *known = ks_known_kind_of(object);
    return known ? !(known->is_run || known->has_no_status || known->runs_no_pods)
                 : !ks_is_like_an_ended_run(object);
}

static bool wants_no_pods(const ks_query *q, const ks_object *workload) {
    ks_verdict verdict = {0};
    if (workload->type->warn) workload->type->warn(q->context, workload, &verdict);
    KS_EACH(ks_warning, warning, verdict.warnings) {
        if (strcmp(warning->reason, "NoPodsWanted") == 0) return true;
    }
    return false;
}

static bool is_revision(const ks_object *object) {
    return object->type->is_custom && ks_ends_with(object->kind, "Revision");
}

/* The newest, unless a rollback has made another active. */
static const ks_object *present_revision(ks_objects children) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < children.count; i++) {
        const ks_object *child = children.items[i];
        if (!is_revision(child) || ks_is_deleting(child)) continue;
        if (ks_is(ks_custom_fields(child)->desired_state, "Active")) return child;
        if (!newest || ks_is_newer(child, newest)) newest = child;
    }
    return newest;
}

static void add_part(ks_arena *arena, parts *found, ks_query part) {
    *(const ks_query **)ks_list_add(arena, found, sizeof(const ks_query *)) =
        memcpy(ks_allocate(arena, sizeof part), &part, sizeof part);
}

static void add_children(const ks_query *q, parts *found, ks_objects children) {
    const ks_object *revision = present_revision(children);
    for (size_t i = 0; i < children.count; i++) {
        const ks_object *child = children.items[i];
        if (ks_is_deleting(child) || (is_revision(child) && child != revision) ||
            (is_workload(child) && wants_no_pods(q, child)) || !ks_follow(q, child))
            continue;
        add_part(q->context->arena, found, (ks_query){q->context, q->graph, q->needs, child, q});
    }
}

/* The subject comes first, and what is nearer to it before what is further. */
static parts present_work(const ks_query *q) {
    parts found = {0};
    if (!may_have_work(q->subject)) return found;
    /* A dump can fetch nothing, so it is spared the search for intermediate owners. */
    (q->needs->is_closed_world ? ks_need_owned : ks_need_owned_by_custom)(q);
    ks_need autoscalers = ks_need_of(&ks_autoscaler_kind, ks_namespace_of(q));
    autoscalers.is_minor = true;
    ks_need_objects(q->context->arena, q->needs, autoscalers);
    add_part(q->context->arena, &found, *q);
    for (size_t i = 0; i < found.count; i++) {
        const ks_query *part = found.items[i];
        if (!may_have_work(part->subject)) continue;
        add_children(part, &found, ks_children_of(q, part->subject, NULL));
        if (i == 0) add_children(part, &found, ks_named_delegates(q));
    }
    return found;
}

static bool is_task(const ks_object *pod) {
    return ks_is_among(pod->spec.restart_policy, "Never OnFailure");
}

static bool must_stay_up(const ks_object *pod) {
    return !is_task(pod) && !ks_pod_finished(pod) && !ks_is_deleting(pod) && !pod->removed;
}

static ks_objects long_running_pods_of(const ks_query *part) {
    const ks_object *object = part->subject;
    if (is_workload(object)) return object->type->long_running_pods(part);
    ks_objects all = may_have_work(object) ? ks_pods_of(part, object, false) : (ks_objects){0};
    ks_objects pods = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (must_stay_up(all.items[i])) ks_objects_add(part->context->arena, &pods, all.items[i]);
    }
    return pods;
}

ks_objects ks_pods_at_work(const ks_query *q) {
    q->graph->visits++;
    parts work = present_work(q);
    ks_objects pods = {0};
    for (size_t i = 0; i < work.count; i++) {
        const ks_object *part = work.items[i]->subject;
        if (is_workload(part)) ks_objects_add(q->context->arena, &pods, part);
        ks_objects more = long_running_pods_of(work.items[i]);
        for (size_t j = 0; j < more.count; j++)
            ks_objects_add(q->context->arena, &pods, more.items[j]);
    }
    return pods;
}

static bool is_down(const ks_query *q, const ks_object *pod) {
    return must_stay_up(pod) && (!ks_holds(pod, "Ready") || ks_looping_container(q->context, pod));
}

/* With no later pod, it is the last word on a server that is down, or on a task. */
static void weigh_last_pod(const ks_query *part, ks_diagnosis *d) {
    const ks_object *pod =
        may_have_work(part->subject) ? ks_newest_of(ks_pods_of(part, part->subject, false)) : NULL;
    if (!pod || must_stay_up(pod) || ks_is_deleting(pod) || pod->removed) return;
    if (!ks_in_phase(pod, "Failed") && !ks_looping_container(part->context, pod)) return;
    if (!is_task(pod) && ks_count_pods(part, part->subject).unfinished == 0) {
        ks_blame_finding(part, d, ks_finding_of(part, pod, false));
    } else if (is_task(pod)) {
        ks_diagnosis run = ks_diagnose_child(part, pod);
        ks_warn_of_run(part->context->arena, d, "LastRunFailed", "failed", &run);
    }
}

/* While all are up, it reads no Node or event. */
static ks_diagnosis diagnose_own_pods(const ks_query *part) {
    ks_diagnosis d = {.object = part->subject};
    ks_objects pods = long_running_pods_of(part);
    const ks_object *restarting = NULL;
    bool has_trouble = false;
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        has_trouble |= is_down(part, pod);
        if (ks_restarting_container(part->context, pod) &&
            (!restarting || ks_is_newer(pod, restarting)))
            restarting = pod;
    }
    if (restarting) ks_warn_of_restarts(part->context, restarting, &d.verdict);
    if (has_trouble)
        ks_blame_finding(part, &d, ks_commonest_finding(part, part->subject, is_down));
    else
        weigh_last_pod(part, &d);
    return d;
}

static bool is_failed_run(const ks_query *part) {
    if (!ks_is_run(part->subject)) return false;
    ks_verdict verdict = ks_judge(part->context, part->subject, KS_DEFAULT_RULES);
    return verdict.status == KS_FAILED && verdict.final;
}

static void warn_of_runs(parts work, ks_diagnosis *d) {
    const ks_query *last = NULL, *owner = NULL;
    ks_objects siblings = {0};
    for (size_t i = 1; i < work.count; i++) {
        const ks_query *part = work.items[i];
        if (!is_failed_run(part) || (last && ks_is_newer(last->subject, part->subject))) continue;
        if (part->above != owner) siblings = ks_children_of(part, part->above->subject, NULL);
        owner = part->above;
        if (!ks_was_run_again(part->subject, siblings)) last = part;
    }
    if (!last) return;
    ks_diagnosis run = ks_diagnose_child(last->above, last->subject);
    ks_warn_of_run(last->context->arena, d, "LastRunFailed", "failed", &run);
}

static ks_diagnosis diagnose_part(const ks_query *part) {
    const ks_object *object = part->subject;
    if (is_workload(object)) return ks_diagnose_child(part->above, object);
    ks_diagnosis d = diagnose_own_pods(part);
    if (object->type == &ks_autoscaler_kind)
        ks_warn_if_without_metrics(part->context->arena, object, &d.verdict);
    return d;
}

bool ks_verify_work(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    parts work = present_work(q);
    ks_diagnosis worst = {0};
    const ks_query *holder = NULL;
    for (size_t i = 0; i < work.count; i++) {
        const ks_query *part = work.items[i];
        ks_diagnosis found = diagnose_part(part);
        ks_pass_up_warnings(arena, &found.verdict, &d->verdict);
        if (!found.finding.blame.cause || (holder && !ks_outranks(&found, &worst))) continue;
        worst = found;
        holder = is_workload(part->subject) ? part->above : part;
    }
    if (!holder) {
        warn_of_runs(work, d);
        return false;
    }
    ks_hold_back_for(arena, d, worst.chain->object, false);
    for (; holder->subject != q->subject; holder = holder->above)
        ks_add_to_chain(q, &worst, holder->subject, d->verdict);
    ks_become_child(d, worst);
    return true;
}
