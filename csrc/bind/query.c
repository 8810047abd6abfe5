/* core.query: the queries of store/query.h, for Lua. */
#include "store/query.h"

#include "bind/diagnosis.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/store.h"
#include "bind/tally.h"
#include "explain/uptime.h"
#include "model/lookup.h"

#define QUERY_TYPE "kubestatus.StoreQuery"

/* After a method's arguments come the call's own slot, the query's attachment and its store.
 * The attachment has the targets' tables by id. */
enum { QUERY_SLOT = 1, ARGUMENTS = 3, ATTACHMENT_SLOT = ARGUMENTS + 2, STORE_SLOT };

/* About a millisecond of work. */
enum { MEMBERS_PER_CALL = 256 };

static ks_store_query *begin(ks_call *call, lua_State *L) {
    ks_store_query *query = luaL_checkudata(L, QUERY_SLOT, QUERY_TYPE);
    luaL_argcheck(L, query->store, QUERY_SLOT, "the query is closed");
    ks_begin_call(call, L, ARGUMENTS, KS_READ_EVERYTHING);
    ks_push_attachment(L, QUERY_SLOT);
    lua_getfield(L, ATTACHMENT_SLOT, "store");
    ks_check_store(L, STORE_SLOT);
    return query;
}

static void push_target(lua_State *L, const ks_target *target) {
    lua_rawgeti(L, ATTACHMENT_SLOT, (int)target->id + 1);
}

/* Calls the target's terms(record). The answer stays in the attachment until it has been copied. */
static ks_terms terms_for(ks_arena *arena, const ks_member *member) {
    lua_State *L = ((ks_call *)arena->owner)->L;
    push_target(L, member->target);
    lua_getfield(L, -1, "terms");
    ks_push_record(L, member->record);
    lua_call(L, 1, 1);
    ks_terms terms = ks_terms_argument(L, lua_gettop(L));
    lua_setfield(L, ATTACHMENT_SLOT, "terms");
    lua_pop(L, 1);
    terms.warning.reason = terms.warning.reason ? "NotApplied" : NULL;
    terms.is_strict = member->target->terms.is_strict;
    terms.lacks_status_subresource = member->target->terms.lacks_status_subresource;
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
    *query = (ks_store_query){store, follows, terms_for, .has_new_targets = false};
    if (follows) store->follower = query;
    return 1;
}

static int close_query(lua_State *L) {
    ks_query_free(luaL_checkudata(L, QUERY_SLOT, QUERY_TYPE));
    return 0;
}

/* query:add(target) -> target, which gains an id and a scope */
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
                        .terms = ks_terms_argument(L, 2),
                        .has_own_terms = lua_isfunction(L, -1),
                        .awaits_deletion = ks_boolean_field(L, 2, "awaits_deletion"),
                        .needs_pods = ks_boolean_field(L, 2, "needs_pods"),
                        .is_guard = ks_boolean_field(L, 2, "is_guard")};
    demand.is_for_target = true;
    if (fields.purpose == KS_ITEMS)
        demand.selector = (ks_selector){.namespace = demand.selector.namespace};
    query->store->spans_cluster |= ks_boolean_field(L, 2, "spans_cluster");
    const ks_target *target = ks_add_target(query, &call.arena, fields, demand);
    lua_pushvalue(L, 2);
    lua_rawseti(L, ATTACHMENT_SLOT, (int)target->id + 1);
    lua_pushvalue(L, 2);
    ks_set_int(L, "id", ks_int_of((int64_t)target->id));
    ks_push_scope(L, STORE_SLOT, target->demanded);
    lua_setfield(L, -2, "demanded");
    return 1;
}

/* query:remove(target) */
static int remove_target(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    lua_getfield(L, 2, "id");
    ks_target *target = ks_target_numbered(query, (size_t)ks_or(ks_to_int(L, -1), -1));
    luaL_argcheck(L, target, 2, "a target expected");
    ks_remove_target(query, target);
    return 0;
}

static void push_scopes(lua_State *L, ks_scope *const *scopes, size_t count) {
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        ks_push_scope(L, STORE_SLOT, scopes[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
}

/* query:needs(now?) -> scopes to list, scopes to let go | nothing, if it must be asked again */
static int needs(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    ks_set_now(&call, 2);
    if (!query->follows && !query->store->is_closed_world) {
        ks_refresh(query, &call.context);
        ks_member *member;
        ks_examination found;
        for (int i = 0; i < MEMBERS_PER_CALL && (member = ks_next_dirty(query)) != NULL; i++)
            ks_examine_member(query, &call.context, member, &found);
        if (query->first_dirty) return 0;
    }
    ks_scopes opened = {0}, closed = {0};
    ks_choose_scopes(query->store, &call.arena, &opened, &closed);
    push_scopes(L, opened.items, opened.count);
    push_scopes(L, closed.items, closed.count);
    return 2;
}

static void set_containers(lua_State *L, ks_started_containers containers) {
    lua_createtable(L, (int)containers.count, 0);
    for (size_t i = 0; i < containers.count; i++) {
        const ks_started_container *c = &containers.items[i];
        const ks_containers *declared = &c->pod->spec.containers;
        lua_createtable(L, 0, 9);
        ks_set_text(L, "uid", c->pod->meta.uid);
        ks_set_text(L, "namespace", c->pod->meta.namespace);
        ks_set_text(L, "pod", c->pod->meta.name);
        ks_set_text_even_if_empty(L, "container", c->status->name);
        ks_set_int(L, "restarts", ks_int_of(ks_or(c->status->restarts, 0)));
        ks_set_int(L, "created", c->pod->meta.created);
        ks_set_boolean(L, "is_first",
                       declared->count && ks_same(declared->items->name, c->status->name));
        ks_set_boolean(L, "is_running", c->status->state.running != NULL);
        ks_set_boolean(L, "keeps_running", c->keeps_running);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "containers");
}

static void set_flag(lua_State *L, const char *key, bool is_set) {
    if (is_set) ks_set_boolean(L, key, true);
}

static void set_item_fields(lua_State *L, const ks_examination *found) {
    const ks_diagnosis *d = &found->diagnosis;
    const ks_owner *owner = ks_controller_of(d->object);
    if (owner && ks_is_pod(d->object) && d->verdict.status != KS_CURRENT) {
        ks_set_text(L, "owner_kind", owner->kind);
        ks_set_text(L, "owner_name", owner->name);
    }
    if (found->affected_pods == 0) return;
    d->last_job ? (void)lua_getfield(L, -1, "last_job") : lua_pushvalue(L, -1);
    ks_set_int(L, "affected_pods", ks_int_of((int64_t)found->affected_pods));
    lua_pop(L, 1);
}

static void set_diagnosis(ks_call *call, const ks_member *member, const ks_examination *found,
                          bool is_report) {
    lua_State *L = call->L;
    const ks_diagnosis *d = &found->diagnosis;
    ks_push_diagnosis(call, &found->query, d, is_report ? STORE_SLOT + 1 : 0);
    if (is_report) set_item_fields(L, found);
    if (found->missing.count) {
        ks_push_texts(L, found->missing);
        lua_setfield(L, -2, "missing");
    }
    lua_setfield(L, -2, "diagnosis");
    if (member->target->needs_pods) set_containers(L, found->containers);
    if (member->target->purpose != KS_PROGRESS) return;
    set_flag(L, "has_finished", found->has_finished);
    set_flag(L, "is_leaving", found->is_leaving);
    set_flag(L, "may_be_stale", d->verdict.may_be_stale);
    set_flag(L, "is_crash", ks_is_stage_of_crash_loop(d->finding.blame.cause));
    push_scopes(L, member->needs.items, member->needs.count);
    lua_setfield(L, -2, "needs");
}

static void push_change(ks_call *call, const ks_store_query *query, ks_member *member,
                        const ks_examination *found) {
    lua_State *L = call->L;
    bool is_report = member->target->purpose == KS_ITEMS && !query->follows;
    lua_createtable(L, 0, is_report ? 1 : 8);
    if (found->has_diagnosis) set_diagnosis(call, member, found, is_report);
    if (is_report) return;
    push_target(L, member->target);
    lua_setfield(L, -2, "target");
    ks_set_int(L, "id", ks_int_of((int64_t)(query->follows ? member->id : member->position)));
    ks_push_record(L, member->record);
    lua_setfield(L, -2, "record");
    ks_push_record(L, member->before);
    lua_setfield(L, -2, "before");
    set_flag(L, "is_deleted", member->is_deleted);
    set_flag(L, "has_left", found->has_left);
    set_flag(L, "is_new", member->is_new);
    set_flag(L, "has_changed", member->has_changed);
    set_flag(L, "may_skip", member->may_skip);
    member->is_new = false;
}

/* A target is announced after its members, so that their absence counts from then on. */
static void push_announcement(lua_State *L, const ks_target *target) {
    lua_createtable(L, 0, 2);
    push_target(L, target);
    lua_setfield(L, -2, "target");
    ks_push_scope(L, STORE_SLOT, target->scope);
    lua_setfield(L, -2, "scope");
}

/* query:poll(now?, most?) -> changes | nil once there are none, when time could next change one */
static int poll(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    ks_set_now(&call, 2);
    int64_t most = ks_or(ks_to_int(L, 3), MEMBERS_PER_CALL);
    ks_refresh(query, &call.context);
    if (!query->follows && !query->is_giving) ks_queue_all(query, &call.arena);
    query->is_giving = true;
    /* A report's items share their empty array of conditions. */
    lua_newtable(L);
    if (!query->follows) ks_mark_array(L);
    lua_newtable(L);
    int count = 0;
    ks_member *member = NULL;
    ks_examination found;
    for (int i = 0; i < MEMBERS_PER_CALL && count < most && (member = ks_next_dirty(query)); i++) {
        if (ks_examine_member(query, &call.context, member, &found)) {
            push_change(&call, query, member, &found);
            lua_rawseti(L, -2, ++count);
        }
        member->has_changed = member->may_skip = false;
    }
    for (const ks_target *target; !member && (target = ks_next_answered(query)) != NULL;) {
        push_announcement(L, target);
        lua_rawseti(L, -2, ++count);
    }
    query->has_caught_up |= !member;
    if (!member && count == 0) lua_pushnil(L);
    if (!ks_has(query->next_due)) return 1;
    ks_push_integer(L, ks_or(query->next_due, 0));
    return 2;
}

/* query:tally(tally, now?). Counts the pods that are items or belong to one. */
static int tally_pods(lua_State *L) {
    ks_call call;
    ks_store_query *query = begin(&call, L);
    luaL_checktype(L, 2, LUA_TTABLE);
    ks_set_now(&call, 3);
    ks_tally tally = {.call = &call, .slot = 2};
    const ks_scope *scope;
    for (size_t id = 0; (scope = ks_scope_numbered(query->store, id)) != NULL; id++) {
        const ks_entry *entry = ks_is(scope->kind, "Pod") ? scope->first : NULL;
        for (; entry && ks_is_pod(&entry->record->object); entry = entry->next) {
            const ks_object *pod = &entry->record->object;
            ks_arena_reset(&call.arena);
            if (!entry->node || !ks_counts_for_items(query, &call.arena, pod)) continue;
            ks_text problem = ks_tally_pod(&tally, pod);
            if (problem.size) return ks_input_failure(L, problem);
        }
    }
    ks_flush_tally(&tally);
    return 0;
}

/* query:uptime(record) -> uptime */
static int uptime(lua_State *L) {
    ks_call call;
    ks_store *store = begin(&call, L)->store;
    const ks_query q = {&call.context, &store->graph, NULL, ks_check_model(L, 2), NULL};
    ks_uptime found = ks_uptime_of(&q);
    lua_createtable(L, 0, 4);
    ks_set_text(L, "runs", (ks_text){(const char *)&found.runs, sizeof found.runs});
    if (!found.pod) return 1;
    ks_set_text_even_if_empty(L, "pod", found.pod->meta.name);
    ks_set_text_even_if_empty(L, "container", found.container);
    ks_set_int(L, "started", found.started);
    return 1;
}

void ks_open_query(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"add", add},
        {"remove", remove_target},
        {"needs", needs},
        {"poll", poll},
        {"tally", tally_pods},
        {"uptime", uptime},
        {0},
    };
    ks_register_type(L, QUERY_TYPE, methods, close_query);
    ks_add_functions(L, (const luaL_Reg[]){{"query", new_query}, {0}});
}
