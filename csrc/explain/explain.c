#include "explain/explain.h"

#include "explain/blame.h"
#include "explain/field.h"
#include "explain/min_ready.h"
#include "explain/probe_field.h"
#include "explain/root.h"
#include "explain/uptime.h"

/* A custom resource is passed over if it cannot be judged; the rest must be sound. */
static ks_text check_relatives(const ks_query *q) {
    ks_arena *arena = q->context->arena;
    if (q->graph->flawed_count == 0) return (ks_text){0};
    ks_objects below = ks_objects_below(q->graph, arena, q->subject);
    ks_text problem = {0};
    for (size_t i = 0; i < below.count && problem.size == 0; i++) {
        const ks_object *object = below.items[i];
        problem = ks_check_fields(arena, object,
                                  ks_field_groups_of(object->type) & ~(ks_field_groups)KS_UNRULED);
    }
    return problem;
}

/* Most clusters let few read nodes, so a refusal is reported only when a node is to blame. */
static void mark_minor_needs(ks_needs *needs, const ks_diagnosis *d) {
    ks_text root = d->last_job ? d->last_job->root.kind : d->root.kind;
    for (size_t i = 0; i < needs->references.count; i++) {
        ks_need *need = &needs->references.items[i];
        need->is_minor = !ks_same(need->kind, root);
    }
}

static void doubt_new_containers(const ks_query *q, ks_diagnosis *d) {
    ks_basis basis = d->verdict.basis;
    if (!ks_blame_finding(q, d, ks_uptime_of(q, basis == KS_BY_SCRIPT).failing)) return;
    d->verdict = ks_in_progress("LivenessFailing",
                                ks_format(q->context->arena,
                                          "Container %t of pod %t is failing its liveness probe",
                                          d->finding.blame.container, d->finding.pod->meta.name));
    d->verdict.basis = basis;
    ks_add_to_chain(q, d, d->object, d->verdict);
}

static void hold_back(const ks_query *q, ks_diagnosis *d, ks_terms terms) {
    if (terms.is_of_wait && ks_has_unseen_pods(q, d->verdict.basis == KS_BY_SCRIPT)) {
        ks_warn(
            q->context->arena, &d->verdict, "Unverified",
            ks_text_of("Its pods may not be listed, so only its own counts say that it is done"));
    }
    d->verdict = ks_apply_strictness(d->verdict, terms);
    if (d->verdict.status != KS_CURRENT) d->awaited = ks_awaited_in(q, d->object, &d->verdict);
}

/* Until its controller has seen the spec, its newest revision is not that spec's. */
static void compare(const ks_query *q, ks_diagnosis *d) {
    bool is_rolling = d->verdict.status == KS_IN_PROGRESS || d->verdict.status == KS_FAILED;
    const ks_kind *kind = d->object->type;
    if (!kind->compare || !is_rolling || ks_is(d->verdict.reason, KS_GENERATION_NOT_OBSERVED))
        return;
    kind->compare(q, d);
    ks_acquit_unchanged_port(d);
    d->rollout.changes =
        ks_order_changes(q->context->arena, d->rollout.changes, &d->finding.blame, d->field.path);
}

ks_diagnosis ks_explain(const ks_query *q, ks_terms terms) {
    ks_verdict verdict = ks_assess(q->context, q->subject, terms);
    verdict.problem = ks_either(verdict.problem, check_relatives(q));
    q->graph->visits++;
    ks_diagnosis d = ks_diagnose(q, verdict);
    if (d.verdict.problem.size) return d;
    if (terms.has_probation && d.verdict.status == KS_CURRENT && !d.verdict.final)
        doubt_new_containers(q, &d);
    ks_apply_min_ready(q, &d, terms);
    ks_find_root(q, d.last_job ? d.last_job : &d);
    ks_find_field(q, d.last_job ? d.last_job : &d);
    compare(q, &d);
    mark_minor_needs(q->needs, &d);
    if (d.verdict.status == KS_CURRENT) {
        hold_back(q, &d, terms);
    } else if (q->needs->objects.count && q->needs->events.count == 0) {
        /* So that a diagnosis which says little also says if events could not be read. */
        ks_need_events_of(q, q->subject);
    }
    return d;
}
