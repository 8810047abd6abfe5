/* A release's history and the revision that it stands at, for Lua. */
#include "bind/helm/helm.h"
#include "bind/manifest.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/store.h"
#include "helm/releases.h"

#define HISTORY_TYPE "kubestatus.History"
#define READER_TYPE "kubestatus.HelmReader"

ks_helm_reader ks_push_helm_reader(ks_call *call) {
    return (ks_helm_reader){call->input,
                            ks_new_userdata(call->L, READER_TYPE, sizeof(ks_dump_input))};
}

static int close_reader(lua_State *L) {
    ks_close_input(luaL_checkudata(L, 1, READER_TYPE));
    return 0;
}

ks_helm_history *ks_check_history(lua_State *L, int index) {
    return luaL_checkudata(L, index, HISTORY_TYPE);
}

static ks_helm_history *push_history(lua_State *L, int wanted) {
    ks_helm_history *history = ks_new_userdata(L, HISTORY_TYPE, sizeof *history);
    history->demand.revision =
        ks_is(ks_to_text(L, wanted), "next") ? ks_int_of(KS_NEXT_REVISION) : ks_to_int(L, wanted);
    return history;
}

/* core.follow_release(wanted?, awaits_deletion?) -> history */
static int follow_release(lua_State *L) {
    lua_settop(L, 2);
    ks_helm_history *history = push_history(L, 1);
    history->is_followed = true;
    history->awaits_deletion = lua_toboolean(L, 2);
    return 1;
}

/* The array at index 1 keeps them. */
static ks_helm_records records_argument(ks_call *call) {
    lua_State *L = call->L;
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_helm_records all = {0};
    for (int i = 1; lua_rawgeti(L, 1, i), !lua_isnil(L, -1); i++, lua_pop(L, 1))
        ks_add_helm_record(&call->arena, &all, *ks_check_record(L, lua_gettop(L)));
    return all;
}

/* core.release_of(records, wanted?) -> history */
static int release_of(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    ks_helm_records all = records_argument(&call);
    ks_helm_history *history = push_history(L, 2);
    for (size_t i = 0; i < all.count; i++) {
        ks_helm_change change = {(int64_t)i, .record = (ks_record *)all.items[i]};
        ks_history_observe(history, &call.arena, change);
    }
    return 1;
}

/* history:observe(change) */
static int observe(lua_State *L) {
    ks_helm_history *history = ks_check_history(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    lua_getfield(L, 2, "record");
    ks_helm_change change = {ks_or(ks_int_field(L, 2, "id"), 0), *ks_check_record(L, lua_gettop(L)),
                             ks_boolean_field(L, 2, "is_new"),
                             ks_boolean_field(L, 2, "is_deleted")};
    ks_history_observe(history, &call.arena, change);
    return 0;
}

void ks_set_in_release(lua_State *L, ks_text name, int64_t revision) {
    lua_createtable(L, 0, 2);
    ks_set_text(L, "name", name);
    ks_set_int(L, "revision", ks_int_of(revision));
    lua_setfield(L, -2, "in_release");
}

/* With a standing, each says that it is in that release. */
static void push_targets(lua_State *L, ks_object_targets targets, const ks_standing *standing) {
    lua_createtable(L, (int)targets.count, 0);
    for (size_t i = 0; i < targets.count; i++) {
        ks_push_object_target(L, &targets.items[i]);
        if (standing) ks_set_in_release(L, standing->name, standing->newest.number);
        lua_rawseti(L, -2, (int)i + 1);
    }
}

static void set_candidates(lua_State *L, const ks_standing *standing) {
    push_targets(L, standing->candidates, NULL);
    lua_createtable(L, (int)standing->suspect_count, 0);
    for (int i = 1; i <= (int)standing->suspect_count; i++) {
        lua_rawgeti(L, -2, i);
        lua_rawseti(L, -2, i);
    }
    lua_setfield(L, -3, "suspects");
    lua_setfield(L, -2, "candidates");
}

static void push_revision(ks_call *call, const ks_standing *standing) {
    lua_State *L = call->L;
    lua_createtable(L, 0, 8);
    ks_set_int(L, "number", ks_int_of(standing->number));
    ks_set_boolean(L, "is_deployed", standing->is_deployed);
    ks_set_boolean(L, "is_hidden", standing->is_hidden);
    ks_push_new_record(call, ks_release_object(&call->arena, standing), (ks_text){0});
    lua_setfield(L, -2, "record");
    push_targets(L, standing->is_deployed ? standing->newest.objects : (ks_object_targets){0},
                 standing);
    lua_setfield(L, -2, "parts");
    set_candidates(L, standing);
    ks_keep_standing(*standing,
                     ks_new_userdata(L, KS_STANDING_TYPE, ks_size_of_standing(*standing)));
    lua_setfield(L, -2, "standing");
}

/* history:revision(is_abandoned?, from_labels?) -> revision? */
static int revision(lua_State *L) {
    ks_helm_history *history = ks_check_history(L, 1);
    ks_call call;
    ks_begin_call(&call, L, 3, KS_READ_EVERYTHING);
    ks_history_review(history, &call.arena);
    history->demand.is_abandoned = lua_toboolean(L, 2);
    ks_helm_reader reader = ks_push_helm_reader(&call);
    ks_standing standing;
    bool exists = ks_find_standing(&reader, ks_present_records(history, &call.arena),
                                   history->demand, lua_toboolean(L, 3), &standing);
    exists ? push_revision(&call, &standing) : lua_pushnil(L);
    return 1;
}

/* history:first_objects() -> targets */
static int first_objects(lua_State *L) {
    const ks_helm_history *history = ks_check_history(L, 1);
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    ks_helm_reader reader = ks_push_helm_reader(&call);
    push_targets(L, ks_first_objects(history, &reader), NULL);
    return 1;
}

/* history:absence() -> problem?, hint? */
static int absence(lua_State *L) {
    const ks_helm_history *history = ks_check_history(L, 1);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    const char *hint = NULL;
    if (!ks_return_text(L, ks_explain_absence(history, &call.arena, &hint))) return 0;
    lua_pushstring(L, hint);
    return 2;
}

static int index_history(lua_State *L) {
    const ks_helm_history *history = ks_check_history(L, 1);
    ks_text key = ks_to_text(L, 2);
    if (ks_is(key, "removed")) return ks_return_int(L, history->removed);
    if (ks_is(key, "is_abandoned")) return ks_return_boolean(L, history->demand.is_abandoned);
    lua_getmetatable(L, 1);
    lua_pushvalue(L, 2);
    lua_rawget(L, -2);
    return 1;
}

static int close_history(lua_State *L) {
    ks_history_free(ks_check_history(L, 1));
    return 0;
}

/* core.helm_storage(source) -> kind?. A dump is searched once, and keeps the answer. */
static int helm_storage(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    if (!ks_boolean_field(L, 1, "is_dump")) {
        const ks_kind *kind = ks_storage_of_driver(getenv("HELM_DRIVER"));
        lua_pushstring(L, kind ? kind->name : NULL);
        return 1;
    }
    if (ks_text_field(L, 1, "helm_storage").size == 0) {
        lua_getfield(L, 1, "store");
        lua_pushstring(L, ks_storage_in(ks_check_store(L, lua_gettop(L)))->name);
        lua_setfield(L, 1, "helm_storage");
    }
    lua_getfield(L, 1, "helm_storage");
    return 1;
}

/* core.troubled_releases(records, now) -> records */
static int troubled_releases(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    ks_set_now(&call, 2);
    ks_helm_records found =
        ks_troubled_releases(&call.arena, records_argument(&call), call.context.now);
    lua_createtable(L, (int)found.count, 0);
    for (size_t i = 0; i < found.count; i++) {
        ks_push_record(L, (ks_record *)found.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

void ks_open_helm(lua_State *L) {
    static const luaL_Reg methods[] = {{"observe", observe},
                                       {"revision", revision},
                                       {"first_objects", first_objects},
                                       {"absence", absence},
                                       {0}};
    static const luaL_Reg functions[] = {{"follow_release", follow_release},
                                         {"release_of", release_of},
                                         {"helm_storage", helm_storage},
                                         {"troubled_releases", troubled_releases},
                                         {0}};
    ks_register_type(L, READER_TYPE, NULL, close_reader);
    ks_register_type(L, HISTORY_TYPE, methods, close_history);
    luaL_getmetatable(L, HISTORY_TYPE);
    lua_pushcfunction(L, index_history);
    lua_setfield(L, -2, "__index");
    luaL_newmetatable(L, KS_STANDING_TYPE);
    lua_pop(L, 2);
    ks_add_functions(L, functions);
}
