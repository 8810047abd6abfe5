/* What a query makes of one member: whether it stays, its diagnosis, and what that needs. */
#include "store/query.h"

#include "kinds/job_blame.h"
#include "kinds/lifecycle.h"
#include "kinds/registry.h"
#include "model/lookup.h"
#include "rules/pod_cause.h"

ks_terms ks_terms_of(ks_store_query *query, ks_arena *arena, ks_member *member) {
    if (!member->target->has_own_terms) return member->target->terms;
    if (member->own_terms) return *member->own_terms;
    ks_terms terms = query->terms_for(arena, member);
    ks_text *texts[] = {&terms.health.status, &terms.health.message, &terms.unapplied, NULL};
    ks_terms *kept = ks_allocated(arena, malloc(sizeof *kept + ks_size_of(texts)));
    ks_move_texts(texts, kept + 1);
    member->own_terms = kept;
    return *kept = terms;
}

/* A report counts its items' pods, whether or not their diagnoses need them. */
static void need_owned_kinds(ks_arena *arena, const ks_member *member, ks_needs *needs) {
    const ks_kind *kind = member->record->object.type;
    const ks_kind *const *owned = kind->is_custom ? NULL : kind->owns;
    for (; owned && *owned; owned = owned[1] ? owned + 1 : (*owned)->owns) {
        ks_need need = {ks_text_of((*owned)->name), ks_text_of((*owned)->api_version),
                        .namespace = member->target->selector.namespace};
        ks_need_objects(arena, needs, need);
    }
}

/* Returns whether all have been answered. */
static bool demand_all(ks_store *store, ks_arena *arena, ks_need_list needs, ks_scopes *scopes,
                       ks_texts *missing) {
    bool are_answered = true;
    KS_EACH(ks_need, need, needs) {
        ks_scope *scope = ks_demand_need(store, arena, *need);
        *(ks_scope **)ks_list_add(arena, scopes, sizeof(ks_scope *)) = scope;
        ks_coverage coverage = ks_serving_scope(scope)->coverage;
        are_answered &= coverage >= KS_LISTED;
        bool is_news = coverage == KS_REFUSED && !need->is_minor;
        KS_EACH(ks_text, kind, *missing) is_news &= !ks_same(*kind, need->kind);
        if (is_news) ks_texts_add(arena, missing, need->kind);
    }
    return are_answered;
}

static void note_needs(ks_store *store, ks_arena *arena, ks_member *member, ks_examination *found) {
    ks_scopes scopes = {0};
    if (demand_all(store, arena, found->needs.objects, &scopes, &found->missing)) {
        demand_all(store, arena, found->needs.events, &scopes, &found->missing);
        demand_all(store, arena, found->needs.references, &scopes, &found->missing);
    }
    if (store->is_closed_world) return;
    size_t size = scopes.count * sizeof(ks_scope *);
    ks_scope **kept = size ? memcpy(ks_allocated(arena, malloc(size)), scopes.items, size) : NULL;
    free(member->needs.items);
    member->needs = (ks_scopes){kept, scopes.count};
    member->answers = ks_answers_to(member);
}

/* Nothing will do its work in its place. What leaves a field selector may only have changed. */
static bool must_end(const ks_target *target, const ks_object *object) {
    if (target->selector.fields.size) return false;
    return ks_is_pod(object) ? target->awaits_end && !ks_controller_of(object) : ks_is_run(object);
}

/* An unfinished member that is deleted leaves a selector, and so does a pod that is superseded.
 * One that may be replaced only when it has gone stays until then. */
static void check_membership(ks_context *context, const ks_member *member, ks_examination *found) {
    const ks_object *object = &member->record->object;
    const ks_owner *controller = ks_controller_of(object);
    found->has_left = member->is_deleted && member->target->awaits_deletion;
    if (member->target->awaits_deletion || member->target->selector.name.size) return;
    /* One that was already going when the wait began is none of its business. */
    if (must_end(member->target, object) && member->was_staying) return;
    bool is_cut_short = (member->is_deleted || ks_is_deleting(object)) && !found->has_finished;
    bool is_superseded = ks_is_pod(object) && controller && !ks_is(controller->kind, "Job") &&
                         (ks_in_phase(object, "Failed") || ks_was_stopped(context, object));
    if (!is_cut_short && !is_superseded) return;
    found->is_leaving = controller && ks_is_deleting(object) && !member->is_deleted &&
                        !ks_kind_named(controller->kind, controller->api_version)->replaces_at_once;
    found->has_left = !found->is_leaving;
}

/* A pod that had ended keeps its outcome, whatever its deletion did to it. */
static const ks_object *state_to_judge(ks_context *context, const ks_member *member,
                                       ks_examination *found) {
    const ks_object *last = &member->record->object;
    bool had_ended = member->before && ks_has_run_to_end(context, &member->before->object);
    found->has_finished =
        had_ended || (ks_has_run_to_end(context, last) &&
                      ks_judge(context, last, KS_DEFAULT_RULES).status != KS_TERMINATING);
    return had_ended ? &member->before->object : last;
}

/* A pod that has succeeded is only a part of its Job's work. */
static void check_job(const ks_member *member, ks_examination *found) {
    const ks_query *q = &found->query;
    const ks_owner *controller = ks_is_pod(q->subject) ? ks_controller_of(q->subject) : NULL;
    if (!controller || ks_kind_named(controller->kind, controller->api_version) != &ks_job_kind)
        return;
    ks_need need = ks_need_of(&ks_job_kind, q->subject->meta.namespace);
    need.name = controller->name;
    const ks_node *node = ks_need_listed(q, need) ? ks_graph_find(q->graph, controller->uid) : NULL;
    const ks_object *job = member->deleted_job ? &member->deleted_job->object
                           : node              ? node->object
                                               : NULL;
    if (found->diagnosis.verdict.status != KS_CURRENT) return;
    if (ks_coverage_of(q, need) == KS_REFUSED && !q->needs->is_closed_world) {
        ks_warn(q->context->arena, &found->diagnosis.verdict, "Unverified",
                ks_text_of("Its Job may not be listed, and may have more to start"));
    } else if (job && ks_has_ended(job)) {
        ks_blame_job_of_pod(q, &found->diagnosis, job);
    } else {
        found->unfinished_job = job;
        found->has_lost_job = member->deleted_job != NULL;
    }
}

static void adapt_to_wait(ks_context *context, const ks_member *member, ks_examination *found) {
    const ks_target *target = member->target;
    ks_diagnosis *d = &found->diagnosis;
    if (target->awaits_deletion || found->is_leaving) {
        /* What it owns and its events do not say why it is still there. */
        found->needs.objects.count = found->needs.events.count = 0;
        if (!ks_is_deleting(d->object)) found->needs.references.count = 0;
    } else if (d->verdict.status == KS_TERMINATING && found->has_finished) {
        /* It had failed when it was first seen, and its deletion must not hide that. */
        d->verdict = ks_judge_ignoring_deletion(context, d->object);
    }
    if (target->awaits_end && target->selector.name.size == 0) check_job(member, found);
    if (target->is_guard && d->verdict.status != KS_FAILED) found->needs.events.count = 0;
}

/* A followed workload changes with each of its pods, so listing them all is left until they are
 * asked for. Those of one that has gone may not stay in the store that long. */
static void find_containers(const ks_store_query *query, const ks_member *member,
                            ks_examination *found) {
    const ks_query *q = &found->query;
    ks_need_containers(q);
    found->defers_containers = query->follows && !ks_is_pod(q->subject) && !member->is_deleted;
    if (!found->defers_containers)
        found->containers = ks_started_containers_of(q->graph, q->context->arena, q->subject);
}

static bool diagnose(ks_store_query *query, ks_context *context, ks_member *member,
                     ks_examination *found) {
    ks_arena *arena = context->arena;
    const ks_target *target = member->target;
    const ks_object *subject = &member->record->object;
    ks_store *store = query->store;
    ks_item_role role = KS_ITEM;
    if (target->purpose == KS_ITEMS) {
        role = ks_item_role_of(query, context, member);
        if (role == KS_NO_ITEM) return member->is_item = false;
    } else if (target->purpose == KS_PROGRESS) {
        subject = state_to_judge(context, member, found);
        member->was_staying |= !member->is_deleted && !ks_is_deleting(&member->record->object);
        check_membership(context, member, found);
        if (found->has_left) return !member->is_new;
    }
    ks_terms terms = ks_terms_of(query, arena, member);
    found->query = (ks_query){context, &store->graph, &found->needs, subject, NULL};
    found->needs.plural = target->plural;
    ks_text problem = ks_check_is_object(arena, subject);
    if (problem.size == 0) found->diagnosis = ks_explain(&found->query, terms);
    problem = ks_either(problem, found->diagnosis.verdict.problem);
    /* One malformed object must not end a cache. */
    if (problem.size && query->follows && target->purpose == KS_ITEMS) return member->is_deleted;
    ks_raise_any(arena, problem);

    const ks_diagnosis *d = &found->diagnosis;
    if (target->purpose == KS_PROGRESS) adapt_to_wait(context, member, found);
    if (target->needs_pods) find_containers(query, member, found);
    bool is_report = target->purpose == KS_ITEMS && !query->follows;
    if (is_report) {
        found->affected_pods = ks_count_affected(&found->query, d->last_job ? d->last_job : d);
        need_owned_kinds(arena, member, &found->needs);
    }
    if (target->purpose != KS_VERDICTS) note_needs(store, arena, member, found);
    /* They would only have confirmed what is Current, unless it has nothing else to go by. */
    if (target->purpose != KS_PROGRESS && !is_report && d->verdict.status == KS_CURRENT &&
        d->verdict.basis != KS_BY_NOTHING && !subject->type->reports_last_job)
        found->missing.count = 0;
    member->is_item = target->purpose == KS_ITEMS && ks_is_item(role, d);
    return found->has_diagnosis = target->purpose != KS_ITEMS || member->is_item;
}

bool ks_examine_member(ks_store_query *query, ks_context *context, ks_member *member,
                       ks_examination *found) {
    const ks_target *target = member->target;
    ks_arena_reset(context->arena);
    context->recheck = (ks_int){0};
    *found = (ks_examination){.needs = ks_needs_of(query->store)};
    bool is_told = !target->is_removed &&
                   (target->purpose == KS_RECORDS || diagnose(query, context, member, found));
    member->due = context->recheck;
    query->next_due = ks_min(query->next_due, member->due);
    if (target->purpose != KS_PROGRESS) found->has_left = member->is_deleted;
    if (found->has_left || target->is_removed) query->spent = member;
    return is_told;
}
