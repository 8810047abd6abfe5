#include "kinds/revision.h"

#include "decode/json.h"

typedef struct {
    ks_pod_template template;
    ks_int number;
} controller_revision;

/* clang-format off */
static const ks_schema metadata_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OPTIONAL(ks_pod_template, MAP, "labels", labels),
    KS_OWN_OPTIONAL(ks_pod_template, DEFERRED, "annotations", annotations));
const ks_schema ks_whole_template_schema = KS_OWN_SCHEMA(sizeof(ks_pod_template),
    KS_OWN_PART("metadata", KS_LENIENT, metadata_schema),
    KS_OWN_OPTIONAL(ks_pod_template, DEFERRED, "spec", spec));
static const ks_schema patch_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OBJECT("spec", KS_LENIENT, KS_OWN_WHOLE_TEMPLATE(controller_revision)));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(controller_revision),
    KS_OWN_PART("data", KS_LENIENT, patch_schema),
    KS_OWN_OPTIONAL(controller_revision, INTEGER, "revision", number));
/* clang-format on */

ks_past ks_better_baseline(ks_past a, ks_past b) {
    if (!a.template || a.is_serving != b.is_serving) return a.is_serving ? a : b;
    return ks_above(b.number, a.number) ? b : a;
}

static ks_parsed_template parsed(ks_arena *arena, const ks_pod_template *template) {
    return (ks_parsed_template){template->labels, ks_parse_deferred(arena, &template->annotations),
                                ks_parse_deferred(arena, &template->spec)};
}

void ks_compare_revisions(ks_arena *arena, ks_diagnosis *d, ks_past newest, ks_past previous) {
    d->rollout.revision = newest.number;
    d->rollout.previous_revision = previous.number;
    if (!previous.template) return;
    ks_parsed_template before = parsed(arena, previous.template),
                       after = parsed(arena, newest.template);
    if (before.spec.type && after.spec.type)
        d->rollout.changes = ks_compare_templates(arena, &before, &after);
}

/* A StatefulSet's pods have the revision's name, and a DaemonSet's only its hash. */
static ks_text hash_of(const ks_object *revision) {
    return ks_either(ks_map_get(revision->meta.labels, "controller-revision-hash"),
                     revision->meta.name);
}

static ks_past past_of(const ks_object *revision, ks_texts serving) {
    const controller_revision *own = revision->own;
    return (ks_past){&own->template, own->number, ks_texts_have(serving, hash_of(revision))};
}

/* A rollback gives an old revision the highest number, a moment before the status names it. */
static const ks_object *newest_among(ks_objects revisions, ks_text name) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < revisions.count; i++) {
        const ks_object *one = revisions.items[i];
        const controller_revision *own = one->own, *best = newest ? newest->own : NULL;
        if (name.size ? ks_same(one->meta.name, name)
                      : !best || ks_above(own->number, best->number))
            newest = one;
    }
    return newest;
}

void ks_compare_set(const ks_query *q, ks_diagnosis *d, ks_revision newest, ks_text name) {
    if (ks_or(d->object->meta.generation, 2) < 2) return;
    ks_arena *arena = q->context->arena;
    ks_need need = ks_need_of(&ks_controller_revision_kind, d->object->meta.namespace);
    need.selector = ks_selector_of(arena, d->object);
    ks_need_reference(arena, q->needs, need);
    ks_objects revisions = ks_children_of(q, d->object, &ks_controller_revision_kind);
    const ks_object *last = newest_among(revisions, name);
    if (last) newest.hash = hash_of(last);

    ks_cohorts cohorts = ks_unfinished_cohorts_of(q, d->object);
    ks_texts serving = {0};
    size_t serving_pods = 0;
    KS_EACH(ks_cohort, cohort, cohorts) {
        ks_traits pods = cohort->traits;
        if (!pods.is_ready || pods.is_deleting || !ks_is_outdated(pods.revision, newest)) continue;
        ks_texts_add(arena, &serving, pods.revision.hash);
        serving_pods += cohort->count;
    }
    ks_texts_sort(serving);
    ks_past previous = {0};
    for (size_t i = 0; last && i < revisions.count; i++) {
        if (revisions.items[i] != last)
            previous = ks_better_baseline(previous, past_of(revisions.items[i], serving));
    }
    if (serving.count || (previous.template && cohorts.count))
        d->rollout.serving = ks_int_of((int64_t)serving_pods);
    d->rollout.is_serving_mixed =
        serving.count &&
        !(previous.is_serving && ks_same(*serving.items, serving.items[serving.count - 1]));
    if (last) ks_compare_revisions(arena, d, past_of(last, serving), previous);
}

const ks_kind ks_controller_revision_kind = {
    .name = "ControllerRevision",
    .api_version = "apps/v1",
    .plural = "controllerrevisions",
    .schema = &schema,
    .has_no_status = true,
    .takes_scripts = true,
};
