#include "kinds/workload.h"

/* clang-format off */
const ks_schema ks_template_metadata_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OPTIONAL(ks_label_selector, MAP, "labels", template_labels));
const ks_schema ks_template_schema = KS_OWN_SCHEMA(0,
    KS_OWN_PART("metadata", KS_LENIENT, ks_template_metadata_schema));
/* clang-format on */

static bool is_label_text(ks_text text) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool is_inner = i > 0 && i + 1 < text.size;
        if (!ks_is_alphanumeric(c) && !(is_inner && c && strchr("-_./", c))) return false;
    }
    return true;
}

static void add_term(ks_arena *arena, ks_texts *terms, const char *pattern, ks_text key,
                     ks_texts values) {
    bool is_sound = pattern && key.size && is_label_text(key);
    KS_EACH(ks_text, value, values) is_sound &= is_label_text(*value);
    if (is_sound)
        ks_texts_add(arena, terms, ks_format(arena, pattern, key, ks_join(arena, values, ",")));
}

static const char *pattern_of(const ks_label_requirement *requirement) {
    if (ks_is(requirement->relation, "Exists")) return "%t";
    if (ks_is(requirement->relation, "DoesNotExist")) return "!%t";
    if (requirement->values.count == 0) return NULL;
    if (ks_is(requirement->relation, "In")) return "%t in (%t)";
    return ks_is(requirement->relation, "NotIn") ? "%t notin (%t)" : NULL;
}

ks_text ks_selector_of(ks_arena *arena, const ks_object *workload) {
    const ks_label_selector *selector = workload->own;
    ks_texts terms = {0};
    KS_EACH(ks_pair, label, selector->labels) {
        ks_text value = label->value;
        add_term(arena, &terms, "%t=%t", label->key, (ks_texts){&value, 1});
    }
    KS_EACH(ks_label_requirement, requirement, selector->requirements) {
        add_term(arena, &terms, pattern_of(requirement), requirement->key, requirement->values);
    }
    return ks_join(arena, terms, ",");
}

ks_map ks_template_labels_of(const ks_object *workload) {
    const ks_label_selector *selector = workload->own;
    return selector->template_labels;
}

static void miss(ks_checklist *list, const char *reason, ks_text message) {
    if (!list->has_shortfall)
        *list = (ks_checklist){list->arena, true, ks_in_progress(reason, message)};
}

void ks_require(ks_checklist *list, bool holds, const char *reason, const char *message) {
    if (!holds) miss(list, reason, ks_text_of(message));
}

void ks_require_count(ks_checklist *list, ks_int count, int64_t wanted, const char *reason,
                      const char *label) {
    int64_t have = ks_or(count, 0);
    if (have < wanted) miss(list, reason, ks_format(list->arena, "%s: %d/%d", label, have, wanted));
}

void ks_require_no_extra(ks_checklist *list, ks_int replicas, int64_t wanted) {
    int64_t extra = ks_or(replicas, 0) - wanted;
    if (extra > 0)
        miss(list, "ExtraPods", ks_format(list->arena, "Pending termination: %d", extra));
}

ks_verdict ks_conclude(const ks_checklist *list, const char *pattern, ks_int count) {
    return list->has_shortfall ? list->verdict
                               : ks_current(ks_format(list->arena, pattern, ks_or(count, 0)));
}

void ks_warn_if_scaled_to_zero(ks_context *context, ks_int replicas, ks_verdict *verdict) {
    if (ks_or(replicas, 1) == 0)
        ks_warn(context->arena, verdict, "NoPodsWanted", ks_text_of("It is scaled to zero"));
}

void ks_warn_of_old_pods(ks_context *context, ks_int updated, ks_int pods, ks_verdict *verdict) {
    int64_t old = ks_or(pods, 0) - ks_or(updated, 0);
    if (old <= 0) return;
    ks_warn(context->arena, verdict, "OldRevision",
            ks_format(context->arena, "Its update strategy leaves %d of %d pods at an old revision",
                      old, ks_or(pods, 0)));
}

ks_objects ks_unfinished_pods_of(const ks_query *q, const ks_object *owner) {
    ks_objects pods = ks_pods_of(q, owner, false);
    size_t kept = 0;
    for (size_t i = 0; i < pods.count; i++) {
        if (!ks_pod_finished(pods.items[i]) && !pods.items[i]->removed)
            pods.items[kept++] = pods.items[i];
    }
    pods.count = kept;
    return pods;
}

ks_revision ks_revision_of_newest_pod(const ks_query *q, const ks_object *owner) {
    const ks_object *pod = ks_newest_of(ks_unfinished_pods_of(q, owner));
    return (ks_revision){.hash = pod ? ks_revision_of(pod).hash : (ks_text){0}};
}

ks_objects ks_sorted_pods_of(const ks_query *q, const ks_object *owner) {
    ks_sort_pods(q, owner);
    return ks_unfinished_pods_of(q, owner);
}

/* A pod that has failed keeps its replacement from being made until it has gone. */
static void await_failed_pod(const ks_query *q, ks_diagnosis *d) {
    ks_objects pods = ks_pods_of(q, d->object, true);
    for (size_t i = 0; i < pods.count && d->awaited.what.size == 0; i++) {
        const ks_object *pod = pods.items[i];
        if (ks_is_deleting(pod) && !pod->removed) d->awaited = ks_awaited_in_pod(q, pod);
    }
}

/* A pod that a node is about to reject has no container status, and follows others that it has. */
bool ks_blame_rejection(const ks_query *q, ks_diagnosis *d, const ks_object *owner, int64_t wanted,
                        ks_revision newest) {
    enum { RECENT = 60 };
    const ks_object *starting = ks_newest_pod_in(q, owner, KS_STARTING_PODS), *last = NULL;
    bool is_lacking = (int64_t)ks_count_pods(q, owner).unfinished < wanted;
    if (!is_lacking && (!starting || ks_container_at(starting, 0))) return false;
    ks_objects pods = ks_pods_of(q, owner, true);
    size_t recent = 0;
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        if (!ks_in_phase(pod, "Failed") || ks_is_outdated(ks_revision_of(pod), newest)) continue;
        recent += !ks_outlasted(q->context, pod->meta.created, RECENT);
        if (!last || ks_is_newer(pod, last)) last = pod;
    }
    if (!last || (!is_lacking && recent < 2)) return false;
    ks_finding finding = ks_finding_of(q, last, false);
    ks_cause cause = finding.blame.cause;
    if (cause != KS_CAUSE_EVICTED && cause != KS_CAUSE_NODE_REJECTED) return false;
    if (last->spec.node_name.size && !ks_is_self_inflicted_eviction(&finding.blame)) {
        d->root = ks_node_named(last->spec.node_name);
        d->hint = ks_format(q->context->arena,
                            "Relieve node %t of what it reports, or keep the pods off it.",
                            last->spec.node_name);
    }
    d->awaited = (ks_awaited){0};
    return ks_blame_finding(q, d, finding);
}

bool ks_blame_set(const ks_query *q, ks_diagnosis *d, int64_t wanted, ks_revision newest) {
    ks_need_owned(q);
    if (ks_blame_refusal(q, d, d->object, wanted)) return true;
    if (ks_blame_finding(q, d, ks_commonest_current_finding(q, d->object, newest))) return true;
    d->outdated = ks_blame_pods(q, d, d->object);
    if (d->outdated || ks_blame_rejection(q, d, d->object, wanted, newest)) return true;
    await_failed_pod(q, d);
    return false;
}
