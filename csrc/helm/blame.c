#include "helm/blame.h"

#include "base/words.h"
#include "explain/blame.h"
#include "explain/hint.h"
#include "kinds/lifecycle.h"
#include "kinds/registry.h"

/* What is to blame in one revision, hooks first; or else the first part that it waits on. */
typedef struct {
    const ks_helm_revision *revision; /* NULL if there is none to explain */
    ks_sightings parts;
} findings;

/* A hook must run to its end. */
static bool is_in_the_way(const ks_sighting *part) {
    bool runs_to_end =
        part->is_hook && ks_is_current_before_end(ks_kind_named(part->object.kind, (ks_text){0}));
    bool is_unready = !part->is_done && !ks_is(part->status, "Current");
    return (is_unready || (runs_to_end && !part->is_final)) && !ks_is(part->status, "NotFound");
}

static void add(ks_arena *arena, findings *found, ks_sighting part) {
    part.revision = found->revision->number;
    part.is_past |= found->revision->known.is_preserved;
    if (part.is_past) part.hint = ks_hint_once_gone(part.hint);
    *(ks_sighting *)KS_ADD(arena, found->parts) = part;
}

/* A revision may be the fix for a cause that is older than itself. So that counts only if Helm has
 * waited for it in vain. */
static findings find(ks_arena *arena, const ks_standing *s, ks_sightings seen, bool of_newest) {
    if (of_newest ? !s->is_unfinished : !s->failed.number) return (findings){0};
    findings found = {.revision = of_newest ? &s->newest : &s->failed};
    int64_t began =
        ks_is(found.revision->outcome, "timeout") ? 0 : ks_or(found.revision->created, 0);
    const ks_sighting *awaited = NULL;
    KS_EACH(ks_sighting, part, seen) {
        if ((part->candidate < s->newest_count) != of_newest || !is_in_the_way(part)) continue;
        if (part->is_hook || (part->has_cause && ks_or(part->since, began) >= began))
            add(arena, &found, *part);
        if (!awaited && !part->has_cause) awaited = part;
    }
    if (found.parts.count == 0 && awaited) add(arena, &found, *awaited);
    return found;
}

static bool shows_cause(findings found) {
    const ks_sighting *first = found.parts.items;
    return (first && (first->is_hook || first->has_cause)) ||
           (found.revision && found.revision->outcome.size);
}

static void blame_refusal(ks_arena *arena, ks_release_blame *b, const ks_helm_revision *revision) {
    b->cause = ks_cause_of_refusal(revision->summary);
    b->detail = ks_describe_revision(arena, revision);
    b->is_refused = true;
    b->root = revision->root;
    b->hint =
        ks_text_of("Correct the chart or its values; helm history has the server's own words.");
}

static void blame_part(ks_arena *arena, ks_release_blame *b, findings found, bool has_failed) {
    const ks_sighting *part = found.parts.items;
    b->part = *part;
    b->taking = part->has_cause ? KS_TAKES_CAUSE : has_failed ? KS_TAKES_HOLD_UP : KS_TAKES_WAITING;
    if (part->has_cause) b->hint = part->hint;
    if (b->taking != KS_TAKES_HOLD_UP) return;
    ks_text label = ks_label(arena, part->object.kind, part->object.name, (ks_text){0});
    b->detail = ks_format(arena, "Helm was still waiting on %t", ks_either(part->awaited, label));
    if (!ks_is(found.revision->outcome, "timeout")) return;
    b->cause = part->is_hook ? KS_CAUSE_DEADLINE_EXCEEDED : KS_CAUSE_PROGRESS_DEADLINE;
    b->hint =
        ks_either(part->hint, ks_text_of("Find out what holds it up, or raise Helm's --timeout."));
}

/* An object that is in both revisions is told of once. */
static void add_others(ks_arena *arena, ks_release_blame *b, findings of_failed,
                       findings of_newest) {
    const ks_sightings both[] = {of_failed.parts, of_newest.parts};
    ks_texts uids = {0};
    ks_texts_add(arena, &uids, b->part.uid);
    for (size_t i = 0; i < KS_COUNT(both); i++) {
        KS_EACH(ks_sighting, part, both[i]) ks_texts_add(arena, &uids, part->uid);
    }
    const bool *is_repeat = ks_find_repeats(arena, uids) + 1;
    for (size_t i = 0; i < KS_COUNT(both); i++) {
        KS_EACH(ks_sighting, part, both[i]) {
            if (!*is_repeat++ && part->has_cause) *(ks_sighting *)KS_ADD(arena, b->others) = *part;
        }
    }
}

static ks_warning warning_for(ks_context *context, const ks_standing *s, ks_text hint,
                              bool has_failed_hook) {
    const ks_helm_revision *newest = &s->newest;
    bool seems_left = s->is_left ||
                      (has_failed_hook && ks_is(newest->status, "pending-rollback")) ||
                      context->now - ks_or(newest->created, context->now) >= KS_LONG_PENDING;
    if (seems_left && s->way_out.size && !ks_same(hint, s->way_out))
        return (ks_warning){"LeftPending", s->way_out};
    if (s->failed.number && newest->has_failed && s->is_unfinished)
        return (ks_warning){"RollbackFailed", ks_describe_revision(context->arena, newest)};
    return (ks_warning){0};
}

ks_release_blame ks_blame_release(ks_context *context, const ks_standing *standing,
                                  ks_sightings seen) {
    ks_arena *arena = context->arena;
    ks_standing s = *standing;
    findings of_newest = find(arena, &s, seen, true), of_failed = find(arena, &s, seen, false);
    const ks_sighting *first = of_newest.parts.items;
    /* Helm goes no further, but it records that only later, and for a rollback never. */
    bool has_failed_hook = s.way_out.size && first && first->is_hook && first->is_final;
    if (has_failed_hook && !s.is_left) {
        s.phase = ks_text_of("failed");
        s.message = ks_format(arena, "%t, and a hook has failed", s.message);
    }
    ks_release_blame b = {ks_release_object(arena, &s), s.number,
                          .hint = ks_either(s.way_out, s.hint)};
    bool has_failed = ks_judge(context, b.object, KS_DEFAULT_RULES).status == KS_FAILED;

    /* Of a revision that failed and the rollback after it, the one that was asked about is
     * explained, unless only the other shows what went wrong. */
    findings found = of_newest;
    if (s.failed.number &&
        (!shows_cause(of_newest) || (s.is_failed_wanted && shows_cause(of_failed)))) {
        found = of_failed;
        b.revision = s.failed.number;
    }
    if (s.failed.number && s.failed.number != s.newest.number)
        b.earlier = ks_describe_revision(arena, &s.failed);
    first = found.parts.items;
    bool is_caused = first && first->has_cause;
    b.has_evidence = is_caused || (has_failed && (first || b.earlier.size));
    if (found.revision && ks_is(found.revision->outcome, "refused") && !is_caused) {
        blame_refusal(arena, &b, found.revision);
    } else if (found.revision && first) {
        blame_part(arena, &b, found, has_failed);
    }
    add_others(arena, &b, of_failed, of_newest);
    b.warning = warning_for(context, &s, b.hint, has_failed_hook);
    return b;
}
