/* core.store, and the one function that explains an object with no store. */
#include "bind/store.h"

#include "bind/arguments.h"
#include "bind/diagnosis.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/selection.h"
#include "bind/slice.h"
#include "graph/join.h"
#include "io/clock.h"
#include "kinds/registry.h"
#include "store/commit.h"

#define STORE_TYPE "kubestatus.Store"

enum { STORE_SLOT = 1, SCOPE_SLOT, RECORDS_SLOT };

typedef struct {
    ks_store store;
    bool is_open;
} handle;

ks_store *ks_check_open_store(lua_State *L, int index) {
    handle *it = luaL_checkudata(L, index, STORE_TYPE);
    luaL_argcheck(L, it->is_open, index, "the store is closed");
    return &it->store;
}

static ks_store *check_sound_store(lua_State *L, int index) {
    ks_store *store = ks_check_open_store(L, index);
    luaL_argcheck(L, !store->is_changing, index, "an error has cut a change to the store short");
    return store;
}

/* store:advance() -> has_more. Does a slice of the commits that are under way. */
static int advance(lua_State *L) {
    ks_store *store = check_sound_store(L, STORE_SLOT);
    ks_call call;
    ks_begin_scratch(&call, L, STORE_SLOT);
    for (ks_slice slice = {0}; ks_may_step(&slice) && ks_commit_next(store, &call.arena);) continue;
    return ks_return_boolean(L, store->commits != NULL);
}

ks_store *ks_check_store(lua_State *L, int index) {
    ks_store *store = check_sound_store(L, index);
    while (store->commits) {
        lua_pushcfunction(L, advance);
        lua_pushvalue(L, index);
        lua_call(L, 1, 0);
    }
    return store;
}

/* Its attachment has its scopes' tables by id, and its follower. */
ks_store *ks_push_store(lua_State *L) {
    handle *it = ks_new_userdata(L, STORE_TYPE, sizeof *it);
    it->is_open = true;
    lua_newtable(L);
    ks_set_attachment(L, -2);
    return &it->store;
}

/* core.store({closed_world, partial, history, given_order}) -> store */
static int new_store(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_store *store = ks_push_store(L);
    store->is_closed_world = ks_boolean_field(L, 1, "closed_world");
    store->is_partial = ks_boolean_field(L, 1, "partial");
    store->has_history = ks_boolean_field(L, 1, "history");
    store->is_in_given_order = ks_boolean_field(L, 1, "given_order");
    return 1;
}

static int close_store(lua_State *L) {
    handle *it = luaL_checkudata(L, STORE_SLOT, STORE_TYPE);
    ks_store_free(&it->store);
    it->is_open = false;
    return 0;
}

void ks_set_scope_names(lua_State *L, const ks_scope *scope) {
    ks_set_text(L, "kind", scope->kind);
    ks_set_text(L, "api_version", scope->api_version);
    ks_set_selector(L, scope->selector);
}

void ks_push_scope(lua_State *L, int store_index, const ks_scope *scope) {
    ks_push_attachment(L, store_index);
    lua_rawgeti(L, -1, (int)scope->link.row + 1);
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        lua_createtable(L, 0, 8);
        ks_set_int(L, "id", ks_int_of(scope->link.row));
        ks_set_scope_names(L, scope);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, (int)scope->link.row + 1);
    }
    ks_set_boolean(L, "text", scope->has_text);
    ks_set_boolean(L, "is_exact", scope->is_exact);
    ks_set_boolean(L, "is_for_target", scope->is_for_target);
    ks_set_boolean(L, "is_listed", scope->coverage == KS_LISTED);
    ks_set_boolean(L, "is_missing", scope->coverage == KS_REFUSED);
    lua_remove(L, -2);
}

void ks_push_scopes(lua_State *L, int store_index, ks_scopes scopes) {
    lua_createtable(L, (int)scopes.count, 0);
    for (size_t i = 0; i < scopes.count; i++) {
        ks_push_scope(L, store_index, scopes.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
}

ks_scope *ks_check_scope(lua_State *L, const ks_store *store, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    size_t row = (size_t)ks_or(ks_int_field(L, index, "id"), -1);
    ks_scope *scope = ks_index_from(&store->scopes, row);
    luaL_argcheck(L, scope, index, "a scope expected");
    return scope;
}

ks_demand ks_demand_argument(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    return (ks_demand){
        ks_text_field(L, index, "kind"),        ks_text_field(L, index, "api_version"),
        ks_selector_argument(L, index),         ks_boolean_field(L, index, "text"),
        ks_boolean_field(L, index, "is_exact"), false};
}

/* A call of store:method(scope, ...). */
typedef struct {
    ks_call call;
    ks_store *store;
    ks_scope *scope;
} method;

static void begin(method *m, lua_State *L, int arguments) {
    m->store = ks_check_store(L, STORE_SLOT);
    m->scope = ks_check_scope(L, m->store, SCOPE_SLOT);
    ks_begin_call(&m->call, L, arguments, KS_READ_EVERYTHING);
    m->call.context.now = (int64_t)ks_unix_time();
}

/* store:scope(demand) -> scope */
static int demand_scope(lua_State *L) {
    ks_store *store = ks_check_store(L, STORE_SLOT);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_push_scope(L, STORE_SLOT, ks_demand_scope(store, &call.arena, ks_demand_argument(L, 2)));
    return 1;
}

/* store:serving(scope) -> scope */
static int serving(lua_State *L) {
    method m;
    begin(&m, L, SCOPE_SLOT);
    ks_push_scope(L, STORE_SLOT, ks_serving_scope(m.scope));
    return 1;
}

/* store:refuse(scope) */
static int refuse(lua_State *L) {
    method m;
    begin(&m, L, SCOPE_SLOT);
    ks_set_coverage(m.store, m.scope, KS_REFUSED);
    ks_push_scope(L, STORE_SLOT, m.scope);
    return 0;
}

/* Pushes them as one userdata, which outlasts the arena's resets. */
static ks_records records_argument(lua_State *L) {
    ks_records records = {0};
    while (ks_record_in(L, RECORDS_SLOT, records.count)) records.count++;
    records.items = lua_newuserdata(L, records.count * sizeof(ks_record *));
    for (size_t i = 0; i < records.count; i++) records.items[i] = *ks_record_in(L, RECORDS_SLOT, i);
    return records;
}

/* store:replace(scope, records | selection, now?) -> has_more. It does only a first slice. */
static int replace(lua_State *L) {
    method m;
    begin(&m, L, 4);
    ks_set_now(&m.call, 4);
    ks_selection *list = ks_selection_argument(&m.call, RECORDS_SLOT);
    *ks_begin_commit(m.store, &m.call.context, m.scope) = *list;
    *list = (ks_selection){0};
    ks_set_coverage(m.store, m.scope, KS_LISTED);
    ks_push_scope(L, STORE_SLOT, m.scope);
    return advance(L);
}

/* store:apply(scope, record, is_deleted, now?) -> has_changed, previous? */
static int apply(lua_State *L) {
    method m;
    begin(&m, L, 5);
    ks_set_now(&m.call, 5);
    ks_record *record = *ks_check_record(L, 3);
    const ks_entry *entry = ks_entry_for(m.store, m.scope, &record->object);
    ks_push_record(L, entry ? entry->record : NULL);
    uint64_t changes = m.store->changes;
    ks_store_apply(m.store, &m.call.context, m.scope, record, lua_toboolean(L, 4));
    lua_pushboolean(L, m.store->changes != changes);
    lua_insert(L, -2);
    return 2;
}

/* store:lags(scope, records, version?) -> boolean */
static int lags(lua_State *L) {
    method m;
    begin(&m, L, 4);
    return ks_return_boolean(
        L, ks_store_lags(m.store, m.scope, records_argument(L), ks_to_text(L, 4)));
}

/* store:compact(scope, records). Each is then the scope's copy of that state, or is deflated. */
static int compact(lua_State *L) {
    method m;
    begin(&m, L, RECORDS_SLOT);
    ks_record **reference;
    for (size_t i = 0; (reference = ks_record_in(L, RECORDS_SLOT, i)) != NULL; i++) {
        ks_arena_reset(&m.call.arena);
        ks_record *smaller = ks_compact(m.store, &m.call.arena, m.scope, *reference);
        ks_release(*reference);
        *reference = smaller;
    }
    return 0;
}

/* store:join() */
static int join(lua_State *L) {
    ks_store *store = ks_check_store(L, STORE_SLOT);
    luaL_argcheck(L, !store->has_graph, STORE_SLOT, "the store has been queried");
    ks_call call;
    ks_begin_call(&call, L, STORE_SLOT, KS_READ_EVERYTHING);
    ks_store_join(store, &call.arena);
    return 0;
}

/* store:has_namespace(name) -> whether it has that Namespace, or anything in it */
static int has_namespace(lua_State *L) {
    const ks_store *store = ks_check_store(L, STORE_SLOT);
    return ks_return_boolean(L, ks_store_has_namespace(store, ks_check_text(L, 2)));
}

static ks_selection *push_selection(method *m, lua_State *L) {
    enum { SELECTOR = 3 };
    begin(m, L, SELECTOR);
    ks_selector selector = ks_selector_argument(L, SELECTOR);
    ks_selection *selection = ks_push_selection(L);
    ks_select(selection, m->store, &m->call.arena, m->scope, &selector);
    return selection;
}

/* store:selection(scope, selector?) -> selection */
static int new_selection(lua_State *L) {
    method m;
    push_selection(&m, L);
    return 1;
}

/* store:select(scope, selector?) -> records */
static int select_in(lua_State *L) {
    method m;
    ks_selection *selection = push_selection(&m, L);
    while (ks_match_next(selection, &m.call.arena)) continue;
    lua_createtable(L, (int)selection->matches, 0);
    for (const ks_selected *match; (match = ks_next_match(selection)) != NULL;) {
        ks_push_record(L, match->record);
        lua_rawseti(L, -2, (int)selection->given);
    }
    ks_selection_free(selection);
    return 1;
}

/* store:copy() -> store. A closed world's, which shares its records and does not change with it. */
static int copy(lua_State *L) {
    ks_store *store = ks_check_store(L, STORE_SLOT);
    ks_call call;
    ks_begin_call(&call, L, STORE_SLOT, KS_READ_EVERYTHING);
    ks_store *twin = ks_push_store(L);
    twin->is_closed_world = true;
    twin->is_partial = store->is_partial;
    KS_EACH_IN_INDEX(ks_scope, scope, &store->scopes) {
        ks_scope *same = ks_scope_of_kind(twin, &call.arena, scope->kind, scope->api_version);
        ks_selection *all = ks_begin_commit(twin, &call.context, same);
        ks_select(all, store, &call.arena, scope, &(ks_selector){0});
        all->is_in_server_order = false;
        ks_set_coverage(twin, same, scope->coverage);
    }
    return 1;
}

/* store:version() -> how many changes and answers it has had */
static int version(lua_State *L) {
    const ks_store *store = ks_check_open_store(L, STORE_SLOT);
    return ks_return_int(L, ks_int_of((int64_t)(store->changes + store->answers)));
}

void ks_push_explanation(ks_call *call, const ks_object *object, ks_objects related,
                         ks_terms terms) {
    ks_objects_add(&call->arena, &related, object);
    ks_join_by_name(&call->arena, related);
    object = related.items[--related.count];

    ks_store *store = ks_push_store(call->L);
    store->is_closed_world = true;
    for (size_t i = 0; i < related.count; i++) {
        const ks_object *one = related.items[i];
        ks_allocated(&call->arena, ks_graph_add(&store->graph, &call->arena, one));
        ks_scope_of_kind(store, &call->arena, one->kind, one->api_version)->coverage = KS_LISTED;
    }
    if (object->type->selects)
        ks_allocated(&call->arena, ks_graph_add(&store->graph, &call->arena, object));
    ks_needs needs = ks_needs_of(store);
    const ks_query q = {&call->context, &store->graph, &needs, object, NULL};
    ks_diagnosis diagnosis = ks_explain(&q, terms);
    ks_raise_any(&call->arena, diagnosis.verdict.problem);
    ks_push_diagnosis(call, &q, &diagnosis, 0);
    ks_store_free(store);
}

/* core.explain(object, related, now?, terms?) -> diagnosis */
static int explain(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_set_now(&call, 3);
    const ks_object *object = ks_object_argument(&call, 1, NULL);
    ks_objects related = ks_list_argument(&call, 2, NULL);
    ks_raise_any(&call.arena, ks_check_is_object(&call.arena, object));
    ks_push_explanation(&call, object, related, ks_terms_argument(L, 4));
    return 1;
}

void ks_open_store(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"scope", demand_scope},
        {"serving", serving},
        {"refuse", refuse},
        {"replace", replace},
        {"apply", apply},
        {"lags", lags},
        {"compact", compact},
        {"select", select_in},
        {"selection", new_selection},
        {"advance", advance},
        {"copy", copy},
        {"version", version},
        {"join", join},
        {"has_namespace", has_namespace},
        {0},
    };
    static const luaL_Reg functions[] = {{"store", new_store}, {"explain", explain}, {0}};
    ks_register_type(L, STORE_TYPE, methods, close_store);
    ks_add_functions(L, functions);
}
