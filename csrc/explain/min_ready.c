#include "explain/min_ready.h"

#include "explain/blame.h"
#include "explain/uptime.h"
#include "model/lookup.h"
#include "rules/restart.h"

typedef struct {
    const ks_object *pod;
    ks_int since; /* when it was both ready and past its probation, or will be */
} ready_pod;

typedef KS_LIST(ready_pod) ready_pods;

typedef struct {
    ks_replicas replicas;
    int64_t needed, needed_new; /* they differ where a partition leaves too few to update */
    ready_pods ready;           /* the new ones first */
    bool is_unread;
} census;

/* Until its controller has seen the spec, its newest revision is not that spec's. */
static bool applies(const ks_object *object, ks_terms terms) {
    ks_int generation = object->meta.generation;
    bool is_observed =
        !ks_has(generation) || ks_or(generation, 0) == ks_or(object->status.observed_generation, 0);
    return terms.min_ready.number > 0 && object->type->replicas && is_observed &&
           !ks_is_deleting(object) && terms.health.status.size == 0;
}

static int64_t needed_of(ks_min_ready min_ready, int64_t wanted) {
    if (!min_ready.is_percentage) return ks_at_most(min_ready.number, wanted);
    return (ks_at_most(wanted, INT32_MAX) * ks_at_most(min_ready.number, 100) + 99) / 100;
}

/* A controller also counts a pod between two crashes, and one whose node has just been lost. */
static bool is_available(const ks_query *q, const ks_object *pod, ks_int min_ready_seconds) {
    const ks_condition *ready = ks_holds(pod, "Ready");
    if (!ready || pod->removed || ks_is_deleting(pod) || ks_pod_finished(pod)) return false;
    const ks_node *node = ks_graph_find(q->graph, pod->meta.uid);
    if (!node || node->cause || ks_looping_container(q->context, pod)) return false;
    int64_t seconds = ks_at_most(ks_or(min_ready_seconds, 0), INT32_MAX);
    return seconds <= 0 ||
           (ks_has(ready->changed) && ks_outlasted(q->context, ready->changed, seconds));
}

static int longest_up_first(const void *left, const void *right) {
    const ready_pod *a = left, *b = right;
    int order = ks_above(a->since, b->since) - ks_above(b->since, a->since);
    return order ? order : ks_text_order(&a->pod->meta.name, &b->pod->meta.name);
}

/* In this order, a pod that comes and goes does not disturb those that have stayed up. */
static void add_ready(const ks_query *q, census *c, ks_objects pods, ks_terms terms) {
    size_t first = c->ready.count;
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        if (!is_available(q, pod, c->replicas.min_ready_seconds)) continue;
        ks_uptime uptime = ks_uptime_of_pods(q, (ks_objects){&pod, 1});
        if (ks_is_down(&uptime) || (terms.has_probation && uptime.failing.pod)) continue;
        ks_int since = ks_holds(pod, "Ready")->changed;
        if (terms.has_probation) since = ks_max(since, uptime.until);
        *(ready_pod *)KS_ADD(q->context->arena, c->ready) = (ready_pod){pod, since};
    }
    if (c->ready.count > first + 1)
        qsort(c->ready.items + first, c->ready.count - first, sizeof(ready_pod), longest_up_first);
}

static void keep_at_most(ready_pods *pods, int64_t most) {
    pods->count = most > 0 ? (size_t)ks_at_most((int64_t)pods->count, most) : 0;
}

/* Nothing is needed if the option does not apply. */
static census take_census(const ks_query *q, ks_terms terms) {
    if (!applies(q->subject, terms)) return (census){0};
    ks_need_owned(q);
    census c = {.replicas = q->subject->type->replicas(q)};
    const ks_replicas *replicas = &c.replicas;
    if (replicas->wanted <= 0) return (census){0};
    int64_t to_update = replicas->wanted - replicas->partition;
    c.needed = needed_of(terms.min_ready, replicas->wanted);
    c.needed_new = ks_at_most(c.needed, to_update > 1 ? to_update : 1);
    c.is_unread = ks_is_refused_way_to(q, q->subject->type);
    if (c.is_unread) return c;
    add_ready(q, &c, replicas->pods, terms);
    keep_at_most(&c.ready, replicas->updated);
    if ((int64_t)c.ready.count >= c.needed_new && (int64_t)c.ready.count < c.needed)
        add_ready(q, &c, replicas->held_back, terms);
    keep_at_most(&c.ready, ks_at_most(replicas->ready, replicas->wanted));
    return c;
}

static bool has_enough(const census *c) {
    return c->needed > 0 && (int64_t)c->ready.count >= c->needed;
}

ks_objects ks_pods_for_min_ready(const ks_query *q, ks_terms terms) {
    census c = take_census(q, terms);
    ks_objects pods = {0};
    for (int64_t i = 0; has_enough(&c) && i < c.needed; i++)
        ks_objects_add(q->context->arena, &pods, c.ready.items[i].pod);
    return pods;
}

static ks_text describe(ks_arena *arena, const census *c) {
    if (c->is_unread)
        return ks_text_of("Its pods cannot be read, so all must be updated and ready");
    bool has_old = c->replicas.held_back.count && c->needed > c->needed_new;
    ks_text of_new =
        has_old ? ks_format(arena, ", %d of them updated", c->needed_new) : (ks_text){0};
    return ks_format(arena, "%s: %d/%d (%d needed%t)", has_old ? "Ready" : "Updated and ready",
                     (int64_t)c->ready.count, c->replicas.wanted, c->needed, of_new);
}

static ks_text describe_trouble(ks_arena *arena, const ks_finding *finding) {
    const ks_blame *blame = &finding->blame;
    const ks_object *pod = finding->pod;
    return ks_format(arena, "The rest are in trouble: %s%s%t%s%t", ks_cause_name(blame->cause),
                     pod ? " in pod " : "", pod ? pod->meta.name : (ks_text){0},
                     blame->detail.size ? ": " : "", blame->detail);
}

static void pass(const ks_query *q, ks_diagnosis *d, const census *c) {
    ks_arena *arena = q->context->arena;
    if (d->verdict.status == KS_CURRENT) {
        d->verdict.message = describe(arena, c);
        return;
    }
    ks_verdict verdict = ks_current(describe(arena, c));
    if (d->finding.blame.cause)
        ks_warn(arena, &verdict, "PartlyReady", describe_trouble(arena, &d->finding));
    if (c->replicas.keeps_old_pods) d->object->type->warn(q->context, d->object, &verdict);
    size_t warnings = verdict.warnings.count;
    for (int64_t i = 0; i < c->needed && verdict.warnings.count == warnings; i++)
        ks_warn_of_restarts(q->context, c->ready.items[i].pod, &verdict);
    *d = (ks_diagnosis){.object = d->object, .verdict = verdict};
}

/* The usual diagnosis says why, and gains the count. */
static void hold(const ks_query *q, ks_diagnosis *d, const census *c) {
    ks_arena *arena = q->context->arena;
    if (d->verdict.status == KS_CURRENT) {
        bool is_outdated = c->replicas.updated < c->needed_new;
        d->verdict = ks_in_progress(is_outdated ? "LessUpdated" : "LessReady", describe(arena, c));
        if (is_outdated && c->replicas.keeps_old_pods)
            d->hint = ks_text_of("Its update strategy leaves pods at an old revision: delete "
                                 "those under OnDelete, or lower the partition.");
    } else {
        d->verdict.message = ks_format(arena, "%t; %t", describe(arena, c), d->verdict.message);
        d->chain = d->chain->below;
    }
    if (!d->finding.blame.cause && !d->awaited.pod)
        d->awaited = ks_awaited_in(q, d->object, &d->verdict);
    ks_add_to_chain(q, d, d->object, d->verdict);
}

void ks_apply_min_ready(const ks_query *q, ks_diagnosis *d, ks_terms terms) {
    census c = take_census(q, terms);
    bool is_current = d->verdict.status == KS_CURRENT;
    if (c.needed == 0 || (c.is_unread && is_current && c.replicas.updated >= c.needed_new)) return;
    /* A warning would hold it back too, but would keep the cause from the policy. */
    bool is_too_troubled = terms.is_strict && d->finding.blame.cause;
    if (has_enough(&c) && !is_too_troubled) {
        pass(q, d, &c);
    } else {
        hold(q, d, &c);
    }
}
