#include "bind/report/item.h"

#include "bind/modules.h"

/* Each of these reads a field of the table on top. */

static ks_text own_text(lua_State *L, const char *key) {
    ks_text text = {0};
    if (ks_push_own(L, -1, key) == LUA_TSTRING) text.data = lua_tolstring(L, -1, &text.size);
    lua_pop(L, 1);
    return text;
}

static ks_int own_int(lua_State *L, const char *key) {
    ks_push_own(L, -1, key);
    ks_int number = ks_to_int(L, -1);
    lua_pop(L, 1);
    return number;
}

/* An absent field is neither true nor false. */
static bool is_own(lua_State *L, const char *key, bool value) {
    bool is_equal = ks_push_own(L, -1, key) == LUA_TBOOLEAN && lua_toboolean(L, -1) == value;
    lua_pop(L, 1);
    return is_equal;
}

ks_object_name ks_to_object_name(lua_State *L) {
    if (!lua_istable(L, -1)) return (ks_object_name){0};
    return (ks_object_name){own_text(L, "kind"), own_text(L, "namespace"), own_text(L, "name")};
}

ks_texts ks_to_texts(ks_call *call) {
    lua_State *L = call->L;
    ks_texts texts = {0};
    for (int i = 1; lua_istable(L, -1); i++) {
        lua_rawgeti(L, -1, i);
        ks_text text = lua_istable(L, -1) ? own_text(L, "reason") : ks_to_text(L, -1);
        lua_pop(L, 1);
        if (!text.data) break;
        ks_texts_add(&call->arena, &texts, text);
    }
    return texts;
}

static ks_item without_last_job(ks_call *call) {
    lua_State *L = call->L;
    ks_item item = {ks_to_object_name(L), .status = own_text(L, "status"),
                    .basis = own_text(L, "basis"), .cause = own_text(L, "cause"),
                    .action = own_text(L, "action")};
    bool is_of_wait = ks_push_own(L, -1, "done") == LUA_TBOOLEAN;
    item.is_done = is_of_wait && lua_toboolean(L, -1);
    item.is_undone = is_of_wait && !item.is_done;
    lua_pop(L, 1);
    item.has_missing = ks_push_own(L, -1, "missing") == LUA_TTABLE;
    if (item.has_missing) item.missing = ks_to_texts(call);
    item.has_warnings = ks_push_own(L, -2, "warnings") == LUA_TTABLE;
    if (item.has_warnings) item.warnings = ks_to_texts(call);
    lua_pop(L, 2);
    /* Most items are healthy, and no rule reads more of those. */
    if (!item.cause.data && ks_is(item.status, "Current")) return item;
    item.reason = own_text(L, "reason");
    item.detail = own_text(L, "detail");
    item.since = own_int(L, "since");
    item.affected_pods = own_int(L, "affected_pods");
    item.is_final = is_own(L, "final", true);
    item.is_unavailable = is_own(L, "available", false);
    ks_push_own(L, -1, "root");
    item.root = ks_to_object_name(L);
    lua_pop(L, 1);
    return item;
}

ks_item ks_to_item(ks_call *call) {
    lua_State *L = call->L;
    if (!lua_istable(L, -1)) luaL_error(L, "a diagnosis expected, got %s", luaL_typename(L, -1));
    ks_item item = without_last_job(call);
    if (ks_push_own(L, -1, "last_job") == LUA_TTABLE) {
        ks_item *job = ks_allocate(&call->arena, sizeof *job);
        *job = without_last_job(call);
        item.last_job = job;
    }
    lua_pop(L, 1);
    return item;
}

ks_item ks_to_shown(ks_call *call, bool is_of_wait, ks_state_id *state) {
    static const char *const kept[] = {"kind", "name", "uid", "warnings", "action", "last_job"};
    lua_State *L = call->L;
    ks_item item = ks_to_item(call);
    *state = ks_state_of_item(&item, is_of_wait);
    if (!ks_stands_as_last_job(&item, is_of_wait)) return item;
    int diagnosis = lua_gettop(L);
    ks_push_own(L, diagnosis, "last_job");
    lua_newtable(L);
    ks_copy_fields(L, diagnosis + 1);
    for (size_t i = 0; i < KS_COUNT(kept); i++) {
        ks_push_own(L, diagnosis, kept[i]) == LUA_TNIL ? lua_pop(L, 1)
                                                       : lua_setfield(L, -2, kept[i]);
    }
    lua_replace(L, diagnosis);
    lua_pop(L, 1);
    return ks_to_item(call);
}

const char *ks_state_name(ks_state_id state) {
    static const char *const names[] = {"ok", "warned", "busy", "stuck", "failed"};
    return names[state];
}

/* core.state(diagnosis, is_of_wait?) -> state, shown */
static int state(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    ks_state_id found;
    lua_pushvalue(L, 1);
    ks_to_shown(&call, lua_toboolean(L, 2), &found);
    lua_pushstring(L, ks_state_name(found));
    lua_insert(L, -2);
    return 2;
}

/* core.worst(diagnoses) -> index? */
static int worst(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_int found = {0};
    ks_state_id highest = KS_OK;
    for (int i = 1; lua_rawgeti(L, 1, i), !lua_isnil(L, -1); lua_pop(L, 1), i++) {
        ks_item item = ks_to_item(&call);
        ks_state_id own = ks_state_of_item(&item, false);
        if (own < highest) continue;
        highest = own;
        found = ks_int_of(i);
    }
    return ks_return_int(L, found);
}

/* core.warnings(shown) -> warnings, the one that holds it back? */
static int warnings(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    lua_pushvalue(L, 1);
    ks_item item = ks_to_item(&call);
    bool is_held = ks_is_held_by_warning(&item);
    ks_push_own(L, 1, "warnings");
    lua_newtable(L);
    for (int i = is_held, count = 0; i < (int)item.warnings.count; i++) {
        if (ks_is_needless_warning(&item, item.warnings.items[i])) continue;
        lua_rawgeti(L, -2, i + 1);
        lua_rawseti(L, -2, ++count);
    }
    if (is_held) lua_rawgeti(L, -2, 1);
    return 1 + is_held;
}

typedef KS_LIST(int) urgency_list;

/* Pushes a list of those of the diagnoses, which are the first argument, that are in a range. */
static void push_by_urgency(lua_State *L, urgency_list urgencies, int most, int least) {
    lua_newtable(L);
    for (int urgency = most, count = 0; urgency >= least; urgency--) {
        for (size_t i = 0; i < urgencies.count; i++) {
            if (urgencies.items[i] != urgency) continue;
            lua_rawgeti(L, 1, (int)i + 1);
            lua_rawseti(L, -2, ++count);
        }
    }
}

/* core.triage(diagnoses) -> those to tell of, those that are fine */
static int triage(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    urgency_list urgencies = {0};
    for (int i = 1; lua_rawgeti(L, 1, i), !lua_isnil(L, -1); lua_pop(L, 1), i++) {
        ks_item item = ks_to_item(&call);
        *(int *)KS_ADD(&call.arena, urgencies) = ks_urgency_of(&item);
    }
    push_by_urgency(L, urgencies, KS_BROKEN, KS_OK);
    push_by_urgency(L, urgencies, KS_FINE, KS_FINE);
    return 2;
}

const luaL_Reg ks_item_functions[] = {
    {"state", state}, {"worst", worst}, {"warnings", warnings}, {"triage", triage}, {0}};
