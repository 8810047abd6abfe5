/* Conventions read keys that no list could name, so the rules themselves are asked: a value is left
 * out if the verdict is the same without it. */
#include "capture/status.h"

#include "kinds/custom/conventions.h"
#include "kinds/custom/fields.h"
#include "kinds/custom/known.h"
#include "rules/status.h"

/* Of some values it only matters that they are there. */
typedef enum { KEPT, MASKED, DROPPED } fate;

/* Leaves are the scalars, numbered in the order of a walk. */
typedef struct {
    ks_arena *arena;
    const ks_object *object;
    const char *delegate_key;
    ks_text outcome;
    KS_LIST(uint8_t) fates;
} pruning;

static const ks_value mask = {.type = KS_STRING, .text = {"hidden", sizeof "hidden" - 1}};

/* What is read by others than the verdict. `section` is the key at the top that it lies under. */
static bool is_always_kept(const pruning *p, ks_text section, const ks_value *leaf, int depth) {
    if (depth == 1) {
        return ks_is_among(section, "phase observedGeneration workloadObservedGeneration") ||
               ks_is_among(section, p->delegate_key);
    }
    return depth == 3 && ks_is(section, "conditions") &&
           ks_is_among(leaf->key, "type name status state phase reason message observedGeneration "
                                  "lastTransitionTime lastUpdateTime lastHeartbeatTime "
                                  "transitionTime lastTransition");
}

/* NOLINTBEGIN(misc-no-recursion): KS_DEEPEST_VALUE bounds the first two, and the last halves. */
static size_t count_leaves(const ks_value *value) {
    size_t count = value->type != KS_NOTHING && ks_children(value).count == 0;
    KS_EACH(ks_value, child, ks_children(value)) count += count_leaves(child);
    return count;
}

static ks_value pruned(const pruning *p, const ks_value *value, ks_text section, int depth,
                       size_t *leaf) {
    if (ks_children(value).count == 0) {
        fate chosen = p->fates.items[(*leaf)++];
        if (chosen == KEPT || is_always_kept(p, section, value, depth)) return *value;
        return chosen == MASKED ? mask : (ks_value){0};
    }
    ks_value rest = {.type = value->type};
    KS_EACH(ks_value, child, ks_children(value)) {
        ks_value kept = pruned(p, child, depth ? section : child->key, depth + 1, leaf);
        if (kept.type == KS_NOTHING) continue;
        kept.key = child->key;
        kept.position = (uint32_t)rest.children.count + 1;
        *ks_add_child(p->arena, &rest, kept.key) = kept;
    }
    return rest.children.count ? rest : (ks_value){0};
}

/* A status with nothing left must not pass for one that was never written. */
static ks_value status_as_chosen(const pruning *p) {
    size_t leaf = 0;
    ks_value status = pruned(p, &ks_custom_fields(p->object)->status, (ks_text){0}, 0, &leaf);
    if (status.type != KS_NOTHING) return status;
    status.type = KS_OBJECT;
    *ks_add_child(p->arena, &status, mask.text) =
        (ks_value){mask.text, 1, KS_BOOLEAN, .is_true = true};
    return status;
}

/* All that the rules make of a status, as one text. */
static ks_text outcome_of(const pruning *p, ks_value status) {
    ks_custom own = *ks_custom_fields(p->object);
    ks_object object = *p->object;
    own.status = status;
    object.own = &own;
    ks_verdict v = ks_judge(&(ks_context){.arena = p->arena}, &object, KS_DEFAULT_RULES);
    int64_t marks =
        v.final | v.is_suspended << 1 | v.may_be_stale << 2 | ks_is_like_an_ended_run(&object) << 3;
    ks_text outcome =
        ks_format(p->arena, "%d %d %d %d %t\n%t\n%t", (int64_t)v.status, (int64_t)v.basis, marks,
                  ks_or(v.since, -1), v.reason, v.message, v.condition_message);
    KS_EACH(ks_warning, warning, v.warnings)
        outcome = ks_format(p->arena, "%t\n%s %t", outcome, warning->reason, warning->message);
    return outcome;
}

/* Gives some leaves a fate, unless that changes the outcome. */
static bool try_fate(pruning *p, size_t first, size_t count, fate tried) {
    ks_arena mark = *p->arena;
    memset(p->fates.items + first, (int)tried, count);
    bool is_same = ks_same(outcome_of(p, status_as_chosen(p)), p->outcome);
    if (!is_same) memset(p->fates.items + first, KEPT, count);
    ks_arena_rewind(p->arena, mark);
    return is_same;
}

/* The later half goes first, since of equal signals the first decides. */
static void prune(pruning *p, size_t first, size_t count) {
    if (try_fate(p, first, count, DROPPED)) return;
    if (count == 1) {
        try_fate(p, first, 1, MASKED);
        return;
    }
    prune(p, first + count / 2, count - count / 2);
    prune(p, first, count / 2);
}
/* NOLINTEND(misc-no-recursion) */

ks_value ks_needed_status(ks_arena *arena, const ks_object *object) {
    const ks_value *status = &ks_custom_fields(object)->status;
    size_t count = count_leaves(status);
    if (count == 0) return (ks_value){0};
    /* The verdict of what is being deleted says nothing of its status. */
    ks_object staying = *object;
    staying.meta.deletion = (ks_int){0};
    const ks_known_kind *known = ks_known_kind_of(object);
    pruning p = {arena, &staying, known ? known->child_name : NULL,
                 .fates = {memset(ks_allocate(arena, count), KEPT, count), count}};
    p.outcome = outcome_of(&p, *status);
    prune(&p, 0, count);
    return status_as_chosen(&p);
}
