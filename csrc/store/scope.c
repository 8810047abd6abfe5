/* How wide a list has to be. A few needs get one each, so that no neighbour is fetched. Many share
 * one of their namespace, or of the cluster, so that requests stay few. */
#include "store/store.h"

#include "kinds/registry.h"

/* A query of all namespaces has several kinds of relatives, which must all get a watch. */
enum { MOST_SCOPES_WHEN_SPANNING = 4 };

static ks_scope *scope_for(ks_store *store, ks_arena *arena, ks_text key, ks_demand demand,
                           ks_scope *wider) {
    uint64_t hash = ks_hash(key, (uintptr_t)store);
    ks_scope *scope = ks_index_find(&store->scopes, hash);
    while (scope && !ks_same(scope->key, key)) scope = ks_index_find_next(&store->scopes, scope);
    if (scope) return scope;

    ks_selector *s = &demand.selector;
    s->owner = (ks_text){0};
    ks_text *texts[] = {&key,     &demand.kind, &demand.api_version, &s->namespace,
                        &s->name, &s->labels,   &s->fields,          NULL};
    size_t size = sizeof *scope + ks_size_of(texts);
    scope = ks_allocated(arena, ks_index_add(&store->scopes, hash, size));
    ks_move_texts(texts, scope + 1);
    *scope = (ks_scope){scope->link, key, demand.kind, demand.api_version, *s, .wider = wider};
    scope->coverage = store->is_closed_world ? KS_REFUSED : KS_UNASKED;
    return scope;
}

ks_scope *ks_scope_of_kind(ks_store *store, ks_arena *arena, ks_text kind, ks_text api_version) {
    ks_scope *last = store->last_kind;
    if (last && ks_same(last->kind, kind) && ks_same(last->api_version, api_version)) return last;
    const ks_kind *known = ks_kind_named(kind, api_version);
    /* A cluster serves each version of a kind by itself, and a dump has only one. */
    ks_text qualifier = known->is_custom ? ks_group_of(api_version) : (ks_text){0};
    ks_text key = ks_format(arena, "%t.%t", kind, store->is_closed_world ? qualifier : api_version);
    ks_demand all = {kind, api_version, .has_text = false};
    return store->last_kind = scope_for(store, arena, key, all, NULL);
}

static bool can_serve(const ks_scope *scope, bool has_text) { return scope->has_text || !has_text; }

ks_scope *ks_demand_scope(ks_store *store, ks_arena *arena, ks_demand demand) {
    ks_selector selector = demand.selector;
    ks_scope *scope = ks_scope_of_kind(store, arena, demand.kind, demand.api_version);
    if (store->is_closed_world) return scope;
    bool is_selection = selector.name.size || selector.labels.size || selector.fields.size;
    bool is_listed = scope->coverage == KS_LISTED && can_serve(scope, demand.has_text);
    if (is_listed && !demand.is_exact) return scope;
    if (selector.namespace.size) {
        demand.selector = (ks_selector){.namespace = selector.namespace};
        ks_text key = ks_format(arena, "%t\n%t", scope->key, selector.namespace);
        scope = scope_for(store, arena, key, demand, scope);
        is_listed = scope->coverage == KS_LISTED && can_serve(scope, demand.has_text);
        if (is_listed && !demand.is_exact) return scope;
    }
    demand.selector = selector;
    if (is_selection) {
        ks_text key = ks_format(arena, "%t\n%t\n%t\n%t", scope->key, selector.name, selector.labels,
                                selector.fields);
        scope = scope_for(store, arena, key, demand, scope);
    }
    if (scope->coverage != KS_UNASKED && !can_serve(scope, demand.has_text)) {
        scope = scope_for(store, arena, ks_format(arena, "%t\n\n\n\n", scope->key), demand, NULL);
    }
    scope->is_needed = true;
    scope->has_text |= demand.has_text;
    scope->is_exact |= demand.is_exact;
    scope->is_for_target |= demand.is_for_target;
    /* One that a wider scope stands in for stays unasked, and is nothing new. */
    store->has_new_needs |= ks_serving_scope(scope)->coverage == KS_UNASKED;
    return scope;
}

ks_scope *ks_serving_scope(ks_scope *scope) {
    ks_scope *serving = scope;
    for (ks_scope *wider = scope->wider; wider && !scope->is_exact; wider = wider->wider) {
        bool is_stand_in = wider->coverage == KS_ASKED && can_serve(wider, scope->has_text);
        /* A Role can allow a namespace, or a target by its name, but no selection. */
        is_stand_in |= wider->coverage == KS_REFUSED &&
                       ks_same(wider->selector.namespace, scope->selector.namespace) &&
                       !(scope->is_for_target && scope->selector.name.size);
        if ((wider->coverage == KS_LISTED && can_serve(wider, scope->has_text)) ||
            (is_stand_in && serving->coverage == KS_UNASKED))
            serving = wider;
    }
    return serving;
}

void ks_set_coverage(ks_store *store, ks_scope *scope, ks_coverage coverage) {
    if (scope->coverage == coverage) return;
    scope->coverage = coverage;
    store->answers++;
    store->has_new_needs = true;
}

/* It has no entries: they are all in the scope of its kind. */
static ks_scope *part_of(ks_store *store, ks_arena *arena, const ks_scope *whole, ks_selector s) {
    ks_text key =
        ks_format(arena, "%t\n%t\n%t\n%t\n%t", whole->key, s.namespace, s.name, s.labels, s.fields);
    return scope_for(store, arena, key, (ks_demand){whole->kind, whole->api_version, .selector = s},
                     NULL);
}

ks_scope *ks_add_part(ks_store *store, ks_arena *arena, ks_demand list, bool is_listed) {
    ks_scope *whole = ks_scope_of_kind(store, arena, list.kind, list.api_version);
    ks_scope *part = part_of(store, arena, whole, list.selector);
    whole->is_in_parts = true;
    if (is_listed) whole->coverage = part->coverage = KS_LISTED;
    return part;
}

static ks_scope *covering_part(ks_store *store, ks_arena *arena, const ks_scope *whole,
                               ks_selector selector) {
    ks_scope *part = part_of(store, arena, whole, (ks_selector){0});
    if (part->coverage != KS_LISTED)
        part = part_of(store, arena, whole, (ks_selector){.namespace = selector.namespace});
    return part->coverage == KS_LISTED ? part : part_of(store, arena, whole, selector);
}

ks_scope *ks_demand_need(ks_store *store, ks_arena *arena, ks_need need) {
    ks_selector selector = {need.namespace, need.name, need.selector,
                            .fields = need.field_selector};
    ks_scope *scope = ks_demand_scope(
        store, arena, (ks_demand){need.kind, need.api_version, .selector = selector});
    return scope->is_in_parts ? covering_part(store, arena, scope, selector) : scope;
}

static ks_coverage coverage_of(void *store, ks_arena *arena, ks_need need) {
    if (((const ks_store *)store)->is_partial) return KS_REFUSED;
    return ks_serving_scope(ks_demand_need(store, arena, need))->coverage;
}

ks_needs ks_needs_of(ks_store *store) {
    bool is_closed_world = store->is_closed_world && !store->is_of_cluster;
    return (ks_needs){
        .coverage_of = coverage_of, .store = store, .is_closed_world = is_closed_world};
}

static bool is_in_use(ks_scope *scope) {
    return scope->is_needed && ks_serving_scope(scope) == scope;
}

static void count_within_wider(const ks_scope *scope) {
    ks_scope *whole = scope->wider;
    bool is_new_namespace = !whole->wider || whole->selections == 0;
    for (; whole; whole = whole->wider) {
        whole->selections++;
        whole->namespaces += !whole->wider && scope->selector.namespace.size && is_new_namespace;
        if (whole->coverage == KS_UNASKED) whole->has_text |= scope->has_text;
    }
}

static ks_scope *widened(const ks_store *store, ks_scope *scope) {
    const ks_scope *cluster = scope;
    while (cluster->wider) cluster = cluster->wider;
    bool is_crowded = store->spans_cluster && cluster->selections > MOST_SCOPES_WHEN_SPANNING;
    bool is_spread = cluster->namespaces > (is_crowded ? 1 : KS_MOST_NAMESPACES);
    /* If the cluster is refused, a few in each of many namespaces are still many. */
    size_t most = is_spread || is_crowded ? 1 : KS_MOST_SELECTIONS;
    ks_scope *chosen = scope;
    for (ks_scope *wider = scope->wider; wider; wider = wider->wider) {
        bool is_own_namespace = ks_same(wider->selector.namespace, scope->selector.namespace);
        bool has_many = is_own_namespace ? wider->selections > most : is_spread;
        if (wider->coverage == KS_UNASKED && (has_many || wider->is_needed)) chosen = wider;
    }
    return chosen;
}

static void add_to(ks_arena *arena, ks_scopes *scopes, ks_scope *scope) {
    *(ks_scope **)ks_list_add(arena, scopes, sizeof(ks_scope *)) = scope;
}

void ks_choose_scopes(ks_store *store, ks_arena *arena, ks_scopes *opened, ks_scopes *closed) {
    if (!store->has_new_needs || store->is_closed_world) return;
    KS_EACH_IN_INDEX(ks_scope, scope, &store->scopes) {
        /* A scope comes after any wider one. */
        scope->selections = scope->namespaces = 0;
        if (scope->wider && !scope->is_exact && is_in_use(scope)) count_within_wider(scope);
    }
    KS_EACH_IN_INDEX(ks_scope, scope, &store->scopes) {
        if (scope->coverage == KS_UNASKED && is_in_use(scope)) {
            ks_scope *chosen = scope->is_exact ? scope : widened(store, scope);
            chosen->coverage = KS_ASKED;
            add_to(arena, opened, chosen);
        } else if (scope->coverage != KS_UNASKED && ks_serving_scope(scope) != scope &&
                   scope->followed_targets == 0 && store->follower) {
            ks_empty_scope(store, arena, scope);
            scope->coverage = KS_UNASKED;
            add_to(arena, closed, scope);
        }
    }
    store->has_new_needs = false;
}
