/* core.query: the queries of store/query.h, for Lua. */
#include "bind/change.h"
#include "bind/diagnosis.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/slice.h"
#include "bind/tally.h"

#define QUERY_TYPE "kubestatus.StoreQuery"

enum { QUERY_SLOT = 1, ARGUMENTS = 3 };

ks_store_query *ks_check_query(lua_State *L, int index) {
    ks_store_query *query = luaL_checkudata(L, index, QUERY_TYPE);
    luaL_argcheck(L, query->store, index, "the query is closed");
    luaL_argcheck(L, !query->is_running, index, "the query is running, or has failed");
    return query;
}

/* Each method ends with `finish`, so that one that raises leaves the query marked as running. */
static ks_store_query *begin(ks_call *call, lua_State *L) {
    ks_store_query *query = ks_check_query(L, QUERY_SLOT);
    ks_begin_call(call, L, ARGUMENTS, KS_READ_EVERYTHING);
    ks_push_attachment(L, QUERY_SLOT);
    lua_getfield(L, KS_TARGETS_SLOT, "store");
    ks_check_store(L, KS_QUERY_STORE_SLOT);
    query->is_running = true;
    return query;
}

static int finish(ks_store_query *query, int results) {
    query->is_running = false;
    return results;
}

/* Calls the target's terms(record). The answer stays in the attachment until it has been copied. */
static ks_terms terms_for(ks_arena *arena, const ks_member *member) {
    lua_State *L = ((ks_call *)arena->owner)->L;
    ks_push_target(L, member->target);
    lua_getfield(L, -1, "terms");
    ks_push_record(L, member->record);
    const ks_store_query *query = lua_touserdata(L, QUERY_SLOT);
    uint64_t changes = query->store->changes;
    lua_call(L, 1, 1);
    /* The function may have freed what our callers point to. */
    if (!query->store || ks_check_store(L, KS_QUERY_STORE_SLOT)->changes != changes)
        luaL_error(L, "the query was closed, or its store changed, while it was running");
    ks_terms terms = member->target->terms, own = ks_terms_argument(L, lua_gettop(L));
    lua_setfield(L, KS_TARGETS_SLOT, "terms");
    lua_pop(L, 1);
    terms.health = own.health;
    terms.unapplied = own.unapplied;
    return terms;
}

/* core.query(store, follows?) -> query */
static int new_query(lua_State *L) {
    ks_store *store = ks_check_store(L, 1);
    bool follows = lua_toboolean(L, 2);
    luaL_argcheck(L, !(follows && store->follower), 1, "the store is followed already");
    ks_store_query *query = ks_new_userdata(L, QUERY_TYPE, sizeof *query);
    lua_createtable(L, 1, 2);
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "store");
    ks_set_attachment(L, -2);
    *query = (ks_store_query){store, follows, terms_for, .has_answers = false};
    if (!follows) return 1;
    /* The store calls its follower, which must not be collected in the middle of that. */
    ks_push_attachment(L, 1);
    lua_pushvalue(L, -2);
    lua_setfield(L, -2, "follower");
    lua_pop(L, 1);
    store->follower = query;
    query->takes_over = store->observer && store->observer->has_reported(store->observer, NULL);
    return 1;
}

/* It lets go of its targets, and so of their answers: LuaJIT may keep a query for good, through a
 * closure that a trace has called. */
static int close_query(lua_State *L) {
    ks_store_query *query = luaL_checkudata(L, QUERY_SLOT, QUERY_TYPE);
    int id = (int)query->targets.count;
    ks_query_free(query);
    for (ks_push_attachment(L, QUERY_SLOT); id > 0; id--) {
        lua_pushnil(L);
        lua_rawseti(L, -2, id);
    }
    return 0;
}

/* query:add(target) -> target, which gains `id` and `demanded` */
static int add(lua_State *L) {
    static const char *const purposes[] = {"records",  "verdicts", "diagnoses",
                                           "progress", "items",    NULL};
    ks_call call;
    ks_store_query *query = begin(&call, L);
    ks_demand demand = ks_demand_argument(L, 2);
    lua_getfield(L, 2, "purpose");
    lua_getfield(L, 2, "terms");
    ks_target fields = {.purpose = (ks_purpose)luaL_checkoption(L, -2, NULL, purposes),
                        .selector = demand.selector,
                        .plural = ks_text_field(L, 2, "plural"),
                        .terms = ks_terms_argument(L, 2),
                        .has_own_terms = lua_isfunction(L, -1),
                        .awaits_deletion = ks_boolean_field(L, 2, "awaits_deletion"),
                        .awaits_end = ks_boolean_field(L, 2, "awaits_end"),
                        .needs_pods = ks_boolean_field(L, 2, "needs_pods"),
                        .only_troubled = ks_boolean_field(L, 2, "only_troubled"),
                        .is_guard = ks_boolean_field(L, 2, "is_guard")};
    demand.is_for_target = true;
    if (fields.purpose == KS_ITEMS)
        demand.selector = (ks_selector){.namespace = demand.selector.namespace};
    query->store->spans_cluster |= ks_boolean_field(L, 2, "spans_cluster");
    const ks_target *target = ks_add_target(query, &call.arena, fields, demand);
    lua_pushvalue(L, 2);
    lua_rawseti(L, KS_TARGETS_SLOT, (int)target->link.row + 1);
    lua_pushvalue(L, 2);
    ks_set_int(L, "id", ks_int_of(target->link.row));
    ks_push_scope(L, KS_QUERY_STORE_SLOT, target->demanded);
    lua_setfield(L, -2, "demanded");
    return finish(query, 1);
}

/* query:remove(target) */
static int remove_target(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    ks_target *target = ks_index_from(&query->targets, (size_t)ks_or(ks_int_field(L, 2, "id"), -1));
    luaL_argcheck(L, target, 2, "a target expected");
    ks_remove_target(query, target);
    return finish(query, 0);
}

/* False if the slice is over first. */
static bool prepare(ks_store_query *query, ks_call *call) {
    ks_slice slice = {0};
    while (ks_prepare_next(query, &call->context)) {
        if (!ks_may_step(&slice)) return false;
    }
    ks_refresh(query, &call->context);
    return true;
}

/* Likewise. */
static bool queue(ks_store_query *query, ks_call *call) {
    for (ks_slice slice = {0}; ks_may_step(&slice) && ks_queue_next(query, &call->context);)
        continue;
    return query->is_giving;
}

/* query:needs(now?) -> scopes to list, scopes to let go | nothing, if it must be asked again */
static int needs(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    ks_set_now(&call, 2);
    if (!query->follows && !prepare(query, &call)) return finish(query, 0);
    if (!query->follows && !query->store->is_closed_world) {
        ks_member *member;
        ks_examination found;
        for (ks_slice slice = {0}; ks_may_step(&slice) && (member = ks_next_dirty(query)) != NULL;)
            ks_examine_member(query, &call.context, member, &found);
        if (query->first_dirty) return finish(query, 0);
    }
    ks_scopes opened = {0}, closed = {0};
    ks_choose_scopes(query->store, &call.arena, &opened, &closed);
    ks_push_scopes(L, KS_QUERY_STORE_SLOT, opened);
    ks_push_scopes(L, KS_QUERY_STORE_SLOT, closed);
    return finish(query, 2);
}

/* query:poll(now?, most?) -> changes | nil once there are none, when time could next change one */
static int poll(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    ks_set_now(&call, 2);
    int64_t most = ks_or(ks_to_int(L, 3), INT64_MAX);
    if (!prepare(query, &call) || !(query->follows || queue(query, &call))) {
        lua_newtable(L);
        return finish(query, 1);
    }
    lua_newtable(L); /* KS_NO_CONDITIONS_SLOT */
    ks_use_scratch(&call, &query->scratch);
    if (!query->follows) ks_mark_array(L);
    lua_newtable(L);
    int count = 0;
    ks_member *member = NULL;
    ks_examination found;
    ks_slice slice = {0};
    while (count < most && ks_may_step(&slice) && (member = ks_next_dirty(query)) != NULL) {
        if (ks_examine_member(query, &call.context, member, &found)) {
            ks_push_change(&call, query, member, &found);
            lua_rawseti(L, -2, ++count);
            member->is_new = false;
        }
        member->has_changed = member->may_skip = false;
    }
    /* A target is announced after its members, so that their absence counts from then on. */
    for (const ks_target *target; !member && (target = ks_next_answered(query)) != NULL;) {
        ks_push_announcement(L, target);
        lua_rawseti(L, -2, ++count);
    }
    query->has_caught_up |= !member;
    /* A host may have hundreds of followers, each with little to do at a time. */
    if (!query->follows) ks_keep_scratch(&call, &query->scratch);
    if (!member && count == 0) lua_pushnil(L);
    if (ks_has(query->next_due)) ks_push_integer(L, ks_or(query->next_due, 0));
    return finish(query, 1 + ks_has(query->next_due));
}

/* query:containers(record) -> containers, for a change that defers them */
static int containers(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    const ks_object *object = &(*ks_check_record(L, 2))->object;
    ks_push_containers(L, ks_started_containers_of(&query->store->graph, &call.arena, object),
                       NULL);
    return finish(query, 1);
}

/* query:tally(tally, now?) -> has_more. Counts some more of the pods that are items or belong to
 * one. */
static int tally_pods(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    luaL_checktype(L, 2, LUA_TTABLE);
    ks_set_now(&call, 3);
    ks_tally tally = {.call = &call, .slot = 2};
    bool has_more = true;
    for (ks_slice slice = {0}; has_more && ks_may_step(&slice);) {
        const ks_object *pod = NULL;
        ks_arena_reset(&call.arena);
        has_more = ks_next_pod_of_items(query, &call.arena, &pod);
        if (pod) ks_tally_pod(&tally, pod);
    }
    ks_flush_tally(&tally);
    return finish(query, ks_return_boolean(L, has_more));
}

void ks_open_query(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"add", add},
        {"remove", remove_target},
        {"needs", needs},
        {"poll", poll},
        {"tally", tally_pods},
        {"containers", containers},
        {0},
    };
    ks_register_type(L, QUERY_TYPE, methods, close_query);
    ks_add_functions(L, (const luaL_Reg[]){{"query", new_query}, {0}});
}
