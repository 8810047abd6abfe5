/* Every kind that has no file of its own: judged as a known kind, or else by conventions. */
#include "kinds/kind.h"

#include "kinds/custom/conventions.h"
#include "kinds/custom/delegates.h"
#include "kinds/custom/fields.h"
#include "kinds/custom/known.h"
#include "kinds/custom/no_status.h"
#include "kinds/custom/owned.h"
#include "kinds/custom/unseen.h"
#include "kinds/custom/work.h"
#include "kinds/workload.h"

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(ks_custom),
    KS_OWN_OBJECT("metadata", KS_LENIENT,
        KS_OWN_OBJECT("annotations", KS_LENIENT,
            KS_OWN_OPTIONAL(ks_custom, TEXT, "rollout.argoproj.io/workload-generation", workload_generation),
            KS_OWN_OPTIONAL(ks_custom, TEXT, "strimzi.io/rebalance-template", rebalance_template))),
    KS_OWN_OBJECT("spec", KS_LENIENT,
        KS_OWN_OPTIONAL(ks_custom, INTEGER, "replicas", replicas),
        KS_OWN_OPTIONAL(ks_custom, TEXT, "type", type),
        KS_OWN_OPTIONAL(ks_custom, TEXT, "desiredState", desired_state),
        KS_OWN_OPTIONAL(ks_custom, TEXT, "mode", mode),
        KS_OWN_OPTIONAL(ks_custom, TEXT, "refreshPolicy", refresh_policy),
        KS_OWN_OPTIONAL(ks_custom, TEXT, "refreshInterval", refresh_interval),
        KS_OWN_OBJECT("target", KS_LENIENT,
            KS_OWN_OPTIONAL(ks_custom, BOOLEAN, "immutable", is_target_immutable)),
        KS_OWN_OBJECT("source", KS_LENIENT,
            KS_OWN_OPTIONAL(ks_custom, TEXT, "targetRevision", target_revision)),
        KS_OWN_OBJECT("workloadRef", KS_LENIENT,
            KS_OWN_OPTIONAL(ks_custom, TEXT, "kind", workload_kind),
            KS_OWN_OPTIONAL(ks_custom, TEXT, "name", workload_name)),
        KS_OWN_OPTIONAL(ks_custom, VALUE, "forProvider", for_provider),
        KS_OWN_OPTIONAL(ks_custom, VALUE, "parentRefs", parent_refs),
        KS_OWN_OPTIONAL(ks_custom, BOOLEAN, "suspend", suspend),
        KS_OWN_OPTIONAL(ks_custom, BOOLEAN, "paused", paused)),
    KS_OWN_OPTIONAL(ks_custom, VALUE, "status", status));
/* clang-format on */

static void prepare_own(ks_arena *arena, ks_object *object) {
    ks_custom *own = object->own;
    own->is_named_like_a_run = ks_is_named_like_a_run(arena, object);
    own->first_row = ks_first_row_for(object);
}

static bool has_rule(const ks_object *object) { return ks_known_kind_of(object) != NULL; }

/* The generation that its status names, if that is not its own. Argo Rollouts writes a string. */
static ks_int other_generation(const ks_object *object) {
    ks_int observed = object->status.observed_generation, own = object->meta.generation;
    if (ks_has(observed) && ks_has(own) && ks_or(observed, 0) != ks_or(own, 0)) return observed;
    observed = ks_int_parse(ks_string_at(&ks_custom_fields(object)->status, "observedGeneration"));
    return ks_is_behind(object, observed) ? observed : (ks_int){0};
}

/* Another release of its operator may have another status. Conventions then say what they can, but
 * it is done only by a signal for the whole object, and never if it is a run. */
static ks_signals read_known(ks_signals blank, const ks_known_kind *known, ks_int replicas) {
    ks_signals by_row = blank, by_conventions = blank;
    if (ks_read_as_known(&by_row, known, replicas) || by_row.worst.weight > KS_OF_A_PART)
        return by_row;
    ks_read_by_conventions(&by_conventions, replicas);
    if (by_conventions.worst.says > KS_HEALTHY) {
        by_conventions.basis = KS_BY_RULE;
        by_conventions.is_incomplete = true;
        return by_conventions;
    }
    return by_conventions.says_healthy && !known->is_run ? by_conventions : by_row;
}

static ks_signals read_status(ks_arena *arena, const ks_object *object,
                              const ks_known_kind *known) {
    const ks_custom *own = object->own;
    ks_signals signals = {arena, object, .status = &own->status};
    if (known) return read_known(signals, known, own->replicas);
    ks_read_by_conventions(&signals, own->replicas);
    return signals;
}

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)rules;
    const ks_custom *own = object->own;
    const ks_known_kind *known = ks_known_kind_of(object);
    ks_int observed = other_generation(object);
    if (known && known->has_no_status && !ks_has(observed))
        return ks_current(ks_text_of("Resource is current"));
    ks_signals signals = read_status(context->arena, object, known);
    if (ks_has(observed)) return ks_verdict_while_behind(&signals, observed, context->now);
    ks_verdict verdict = ks_verdict_of_signals(&signals, context->now);
    ks_text edit = ks_unseen_edit(context->arena, object, verdict.status == KS_CURRENT);
    if (edit.size) return ks_in_progress(KS_GENERATION_NOT_OBSERVED, edit);

    /* A healthy object stays Current when its controller is paused. */
    if (verdict.is_suspended && signals.says_healthy && !signals.is_incomplete &&
        !(known && known->is_run)) {
        ks_text why = verdict.message;
        verdict = ks_current(ks_text_of("Resource is current"));
        verdict.basis = signals.basis;
        if (!own->suspend && !own->paused) ks_warn(context->arena, &verdict, "Suspended", why);
    }
    verdict.is_suspended |= verdict.status == KS_IN_PROGRESS && (own->suspend || own->paused);
    return verdict;
}

static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const ks_custom *own = object->own;
    ks_warn_if_scaled_to_zero(context, own->replicas, verdict);
    if (verdict->final || !(own->suspend || own->paused)) return;
    ks_warn(context->arena, verdict, "Suspended",
            ks_text_of("It is suspended, so its status may be out of date"));
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    if (d->verdict.basis != KS_BY_SCRIPT && ks_judge_by_delegates(q, d))
        return d->finding.blame.cause;
    if (ks_blame_owned(q, d, ks_custom_fields(d->object)->replicas)) return true;
    ks_hint_at_operator(q->context->arena, d);
    return false;
}

static bool verify(const ks_query *q, ks_diagnosis *d) {
    ks_int replicas = ks_custom_fields(d->object)->replicas;
    if (d->verdict.final) return false;
    /* An intermediate owner may be Current while what it owns is not, so that is looked at too. */
    if (q->above && !ks_is_delegate(q)) return ks_blame_owned(q, d, replicas);
    ks_text edit = ks_unseen_edit_of_workload(q);
    if (edit.size) {
        d->verdict = ks_in_progress(KS_GENERATION_NOT_OBSERVED, edit);
    } else if (d->verdict.basis == KS_BY_NOTHING) {
        ks_judge_by_owned(q, d, replicas);
        if (d->verdict.status == KS_CURRENT) ks_await_status(q, d);
        /* What it owns has been asked, and is to be asked again for warnings. */
        q->graph->visits++;
    } else {
        ks_judge_by_delegates(q, d);
    }
    if (d->verdict.status == KS_CURRENT) ks_verify_work(q, d);
    return d->finding.blame.cause;
}

static void edges(ks_arena *arena, const ks_object *object, ks_reference_edges *found) {
    const ks_known_kind *known = ks_known_kind_of(object);
    if (!known) ks_edges_for_status(arena, object, found);
    if (known && known->is_referred_to) ks_edge_by_name(arena, object, found);
    if (known && known->child_name) ks_edge_to_delegate(arena, object, found);
    ks_edge_to_workload(arena, object, found);
}

const ks_kind ks_custom_kind = {
    .schema = &schema,
    .prepare_own = prepare_own,
    .judge = judge,
    .has_rule = has_rule,
    .warn = warn,
    .is_blank = ks_is_blank,
    .is_custom = true,
    .takes_scripts = true,
    .blame = blame,
    .verify = verify,
    .long_running_pods = ks_pods_at_work,
    .owns = KS_OWNS(&ks_deployment_kind, &ks_stateful_set_kind, &ks_daemon_set_kind,
                    &ks_replica_set_kind, &ks_job_kind, &ks_claim_kind, &ks_pod_kind),
    .owns_anything = true,
    .edges = edges,
};
