#include "trial.h"

#include "base/timestamp.h"
#include "compat/membership.h"
#include "compat/pod_failure.h"
#include "compat/rollup.h"
#include "compat/task.h"
#include "explain/evidence.h"
#include "explain/hint.h"
#include "explain/uptime.h"
#include "kinds/registry.h"
#include "rules/columns.h"
#include "rules/pod_cause.h"

enum {
    NOW = 1767225600, /* 2026 begins */
    MOST_SUBJECTS = 16,
};

static bool is_sound(trial *t, const ks_object *object, const ks_kind *kind) {
    return object->type == kind &&
           ks_check_fields(&t->arena, object, ks_field_groups_of(kind)).size == 0;
}

static ks_objects sound_ones(trial *t, ks_objects objects, const ks_kind *kind) {
    ks_objects sound = {0};
    for (size_t i = 0; i < objects.count; i++) {
        if (is_sound(t, objects.items[i], kind))
            ks_objects_add(&t->arena, &sound, objects.items[i]);
    }
    return sound;
}

static void note_verdict(trial *t, ks_verdict verdict) {
    note_text(t, verdict.problem);
    if (verdict.problem.size) return;
    note_text(t, ks_text_of(ks_status_name(verdict.status)));
    note_text(t, verdict.reason);
    note_text(t, verdict.message);
    note_text(t, verdict.condition_message);
    note_number(t, verdict.final);
    note_text(t, ks_text_of(ks_basis_name(verdict.basis)));
    KS_EACH(ks_warning, warning, verdict.warnings) note_text(t, warning->message);
}

static void note_blame(trial *t, ks_blame blame) {
    note_number(t, blame.cause);
    if (!blame.cause) return;
    note_text(t, ks_text_of(ks_fault_name(&blame)));
    note_text(t, blame.detail);
    note_text(t, blame.container);
    note_number(t, blame.exit_code.biased);
    note_text(t, ks_time_format(&t->arena, blame.since));
}

static void note_diagnosis(trial *t, const ks_query *q, const ks_diagnosis *diagnosis) {
    note_verdict(t, diagnosis->verdict);
    if (diagnosis->verdict.problem.size) return;
    if (diagnosis->last_job) note_diagnosis(t, q, diagnosis->last_job);
    note_blame(t, diagnosis->finding.blame);
    bool has_cause = diagnosis->finding.blame.cause;
    /* Whatever is unfinished has a cause, or says what it waits on. */
    REQUIRE(diagnosis->verdict.status == KS_CURRENT || has_cause || diagnosis->awaited.what.size);
    note_text(t, has_cause ? ks_hint_for(&t->arena, diagnosis) : diagnosis->awaited.what);
    note_text(t, diagnosis->root.name);
    note_text(t, diagnosis->field.path);
    note_text(t, diagnosis->field.value);
    note_text(t, diagnosis->field.message);
    KS_EACH(ks_change, change, diagnosis->rollout.changes) {
        note_text(t, change->path);
        note_text(t, change->from);
        note_text(t, change->to);
    }
    ks_evidence evidence = ks_evidence_of(q, diagnosis);
    KS_EACH(ks_step, step, evidence) {
        note_text(t, step->kind);
        note_text(t, step->name);
        note_text(t, step->reason);
        note_text(t, step->message);
    }
}

static ks_coverage coverage_of(void *store, ks_arena *arena, ks_need need) {
    (void)store, (void)arena;
    return need.namespace.size % 4 == 3 ? KS_REFUSED : KS_LISTED;
}

static void note_explanation(trial *t, ks_context *context, ks_graph *graph,
                             const ks_object *object) {
    ks_needs needs = {.coverage_of = coverage_of};
    const ks_query q = {context, graph, &needs, object, NULL};
    size_t choice = object->meta.name.size;
    ks_terms terms = {.is_strict = choice % 2,
                      .has_probation = true,
                      .min_ready = {(int64_t)(choice % 3), choice % 5 == 0}};
    ks_diagnosis diagnosis = ks_explain(&q, terms);
    note_diagnosis(t, &q, &diagnosis);
    note_number(t, (int64_t)ks_uptime_of(&q, false).runs);
    note_number(t, (int64_t)ks_keys_above(graph, &t->arena, object).count);
    KS_EACH(ks_need, need, needs.objects) note_text(t, need->selector);
    KS_EACH(ks_need, need, needs.events) note_text(t, need->field_selector);
    KS_EACH(ks_need, need, needs.references) note_text(t, need->name);
}

static void note_pod(trial *t, ks_context *context, const ks_object *pod) {
    ks_columns columns = ks_columns_of(&t->arena, pod);
    note_text(t, columns.display);
    note_number(t, columns.ready_count);
    note_number(t, columns.restarts);
    note_verdict(t, ks_judge(context, pod, KS_DEFAULT_RULES));
    note_blame(t, ks_blame_pod(context, pod));
    note_blame(t, ks_blame_pod_in_hindsight(context, pod));
    for (int as_peer = 0; as_peer <= 1; as_peer++) {
        ks_pod_failure failure = ks_pod_failure_of(context, pod, as_peer);
        note_text(t, failure.message);
        KS_EACH(ks_container_exit, ended, failure.exits) note_text(t, ended->ending->reason);
        note_number(t, ks_belongs_to_job(pod, ks_text_of("job"), (ks_text){0}, as_peer));
    }
}

static void note_task(trial *t, ks_task task) {
    note_text(t, task.problem);
    for (size_t i = 0; i < task.count && task.problem.size == 0; i++) {
        note_text(t, task.conditions[i].reason);
        note_text(t, task.conditions[i].message);
        note_text(t, ks_time_format(&t->arena, task.conditions[i].changed));
    }
}

static void note_rollup(trial *t, ks_rollup rollup) {
    note_text(t, ks_text_of(rollup.status));
    KS_EACH(ks_service, service, rollup.services) {
        note_text(t, service->summary.image);
        note_text(t, ks_text_of(service->status));
    }
}

void note_rules(trial *t, ks_objects objects) {
    ks_context context = {.arena = &t->arena, .now = NOW};
    ks_objects pods = sound_ones(t, objects, &ks_pod_kind);
    ks_objects deployments = sound_ones(t, objects, &ks_deployment_kind);
    for (size_t i = 0; i < pods.count; i++) note_pod(t, &context, pods.items[i]);
    note_rollup(t, ks_rollup_of(&context, deployments, ks_text_of("spin-"), false));
    note_rollup(t, ks_rollup_of(&context, deployments, ks_text_of("spin-"), true));

    ks_graph graph = {0};
    ks_node **nodes = ks_allocate(&t->arena, objects.count * sizeof(ks_node *));
    for (size_t i = 0; i < objects.count; i++) {
        REQUIRE(nodes[i] = ks_graph_add(&graph, &t->arena, objects.items[i]));
    }
    for (size_t i = 0; i < objects.count && i < MOST_SUBJECTS; i++) {
        const ks_object *object = objects.items[i];
        for (ks_rule_set rules = KS_DEFAULT_RULES; rules <= KS_HELM_RULES; rules++) {
            note_verdict(t, ks_judge(&context, object, rules));
        }
        note_explanation(t, &context, &graph, object);
        /* A graph that changes must stay sound. */
        ks_graph_remove(&graph, nodes[i]);
        note_explanation(t, &context, &graph, objects.items[0]);
        REQUIRE(nodes[i] = ks_graph_add(&graph, &t->arena, object));
        if (!is_sound(t, object, &ks_job_kind)) continue;
        note_task(t, ks_task_of(&context, object, pods, ks_text_of("workload"), false));
        note_task(t, ks_task_of(&context, object, pods, ks_text_of("workload"), true));
    }
    note_number(t, context.recheck.biased);
    for (size_t i = 0; i < objects.count; i++) ks_graph_remove(&graph, nodes[i]);
    REQUIRE(graph.nodes.count == 0 && graph.flawed_count == 0 && !graph.absent_owners);
    ks_graph_free(&graph);
}
