/* Which members are the items of a report or of alerts: those that no owner speaks for. */
#include "store/query.h"

#include "explain/finding.h"
#include "rules/state.h"

/* A pod may be seen before its new owner, and outlives a deleted one until it is collected. */
enum { ORPHAN_GRACE = 30 };

/* Such an owner is Current by itself, whatever the state of what it owns. */
static bool is_silent(ks_store_query *query, ks_context *context, ks_member *owner) {
    const ks_object *object = &owner->record->object;
    if (!ks_takes_scripts(object)) return false;
    ks_verdict verdict = ks_assess(context, object, ks_terms_of(query, context->arena, owner));
    return verdict.problem.size == 0 && verdict.status == KS_CURRENT;
}

static bool lacks_followed_owner(ks_store *store, ks_arena *arena, const ks_object *object) {
    KS_EACH(ks_owner, owner, object->meta.owners) {
        const ks_scope *scope = ks_scope_of_kind(store, arena, owner->kind, owner->api_version);
        if (scope->followed_targets && scope->coverage == KS_LISTED) return true;
    }
    return false;
}

/* An owner speaks for what it owns, but a silent one hides no trouble. A circle has no owner. */
static ks_item_role role_by_owners(ks_store_query *query, ks_context *context,
                                   const ks_member *member) {
    const ks_object *object = &member->record->object;
    if (member->target->only_troubled) return member->is_selected ? KS_EXTRA : KS_NO_ITEM;
    ks_texts uids = ks_owners_above(&query->store->graph, context->arena, object);
    bool is_selected = member->is_selected, has_owner = false, is_spoken_for = false;
    KS_EACH(ks_text, uid, uids) {
        if (ks_same(*uid, object->meta.uid)) return member->is_selected ? KS_ITEM : KS_NO_ITEM;
        ks_member *owner = ks_member_with(query, *uid);
        if (!owner || owner->target->only_troubled || owner->target->purpose != KS_ITEMS) continue;
        has_owner = true;
        is_selected |= owner->is_selected;
        is_spoken_for = is_spoken_for || !is_silent(query, context, owner);
    }
    if (is_spoken_for || !is_selected) return KS_NO_ITEM;
    if (has_owner) return KS_ITEM_IF_TROUBLED;
    bool is_orphan = query->follows && lacks_followed_owner(query->store, context->arena, object);
    return is_orphan ? KS_ORPHAN : KS_ITEM;
}

static bool was_reported(const ks_store_query *query, const ks_object *object) {
    const ks_observer *observer = query->takes_over ? query->store->observer : NULL;
    return observer && observer->has_reported(observer, object);
}

/* Once a follower has been given an item, it stays one, or an alert on it would never clear. */
ks_item_role ks_item_role_of(ks_store_query *query, ks_context *context, ks_member *member) {
    bool stays =
        (member->is_item && query->follows) || was_reported(query, &member->record->object);
    ks_item_role role = stays ? KS_ITEM : role_by_owners(query, context, member);
    bool is_first_look = !query->has_caught_up && !query->takes_over;
    /* At first it may have been an orphan all its life. Kinds are not listed at one instant, so
     * the owner of a young one may yet come. */
    ks_int born =
        ks_max(member->record->object.meta.created, ks_int_of(context->now - ORPHAN_GRACE));
    ks_int since = is_first_look ? ks_min(born, ks_int_of(context->now)) : ks_int_of(context->now);
    member->orphaned = role == KS_ORPHAN ? ks_first(member->orphaned, since) : (ks_int){0};
    bool is_in_grace = role == KS_ORPHAN && !ks_elapsed(context, member->orphaned, ORPHAN_GRACE);
    return is_in_grace ? KS_NO_ITEM : role;
}

static ks_state_id state_of(const ks_diagnosis *d) {
    return ks_state_of(d->verdict.status, d->finding.blame.cause, d->verdict.warnings.count);
}

bool ks_is_item(ks_item_role role, const ks_diagnosis *d) {
    /* A claim that waits for its first pod is as its class asks it to be. */
    if (role == KS_EXTRA)
        return state_of(d) > KS_WARNED && d->finding.blame.cause != KS_CAUSE_UNCLAIMED;
    if (role == KS_ITEM_IF_TROUBLED)
        return state_of(d) > KS_WARNED || (d->last_job && state_of(d->last_job) >= KS_STUCK);
    bool is_being_collected = d->verdict.status == KS_TERMINATING && !d->finding.blame.cause;
    return role == KS_ITEM || (role == KS_ORPHAN && !is_being_collected);
}

static bool counts_for_items(ks_store_query *query, ks_arena *arena, const ks_object *pod) {
    const ks_member *own = ks_member_for(query, NULL, pod);
    if (own && own->is_item) return true;
    ks_texts uids = ks_owners_above(&query->store->graph, arena, pod);
    KS_EACH(ks_text, uid, uids) {
        const ks_member *owner = ks_member_with(query, *uid);
        if (owner && owner->is_item) return true;
    }
    return false;
}

/* Empty unless all items are of one. An owner in a namespace owns nothing outside it. */
static ks_text namespace_of_items(const ks_store_query *query) {
    ks_text found = {0};
    KS_EACH_IN_INDEX(const ks_target, target, &query->targets) {
        if (target->purpose != KS_ITEMS) continue;
        ks_text own = target->selector.namespace;
        if (own.size == 0 || (found.size && !ks_same(found, own))) return (ks_text){0};
        found = own;
    }
    return found;
}

static bool select_more_pods(ks_store_query *query, ks_arena *arena) {
    ks_selection *selection = &query->binding.selection;
    ks_selection_free(selection);
    ks_scope *scope = ks_index_from(&query->store->scopes, query->next_to_tally);
    if (!scope) return false;
    query->next_to_tally = scope->link.row + 1;
    if (!scope->first || !ks_is(scope->kind, "Pod")) return true;
    ks_select(selection, query->store, arena, scope,
              &(ks_selector){.namespace = namespace_of_items(query)});
    selection->is_in_server_order = false;
    query->binding.changes = query->store->changes;
    return true;
}

bool ks_next_pod_of_items(ks_store_query *query, ks_arena *arena, const ks_object **pod) {
    if (ks_match_next(&query->binding.selection, arena)) return true;
    const ks_selected *match = ks_next_match(&query->binding.selection);
    if (!match) return select_more_pods(query, arena);
    if (query->binding.changes != query->store->changes)
        ks_raise_any(arena, ks_text_of("the store changed while its pods were being counted"));
    const ks_object *object = &match->record->object;
    if (match->entry->node && ks_is_pod(object) && counts_for_items(query, arena, object))
        *pod = object;
    return true;
}

size_t ks_count_affected(const ks_query *q, const ks_diagnosis *d) {
    if (!d->finding.blame.cause || !d->finding.pod || ks_is_pod(d->object)) return 0;
    ks_objects below = ks_objects_below(q->graph, q->context->arena, d->object);
    size_t count = 0;
    for (size_t i = 0; i < below.count; i++) {
        const ks_object *pod = below.items[i];
        count +=
            ks_is_pod(pod) && ks_finding_of(q, pod, false).blame.cause == d->finding.blame.cause;
    }
    return count ? count : 1;
}
