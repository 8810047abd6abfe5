/* The methods of core.judge that are about one goal, which is a table with an `id`. */
#include "bind/judge.h"

#include "bind/record.h"
#include "wait/absence.h"
#include "wait/release.h"
#include "wait/seen.h"

enum { GOAL_SLOT = 2 };

static const char *const roles[] = {"members", "revisions", "namespace", "events", "pods",
                                    "jobs",    "cron_job",  "evictions", NULL};

ks_goal *ks_check_goal(lua_State *L, const ks_wait *wait, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    ks_goal *goal = ks_goal_with(wait, ks_or(ks_int_field(L, index, "id"), 0));
    luaL_argcheck(L, goal, index, "a goal expected");
    return goal;
}

/* A call of judge:method(goal, ...). */
typedef struct {
    ks_call call;
    ks_wait *wait;
    ks_goal *goal;
} method;

static void begin(method *m, lua_State *L) {
    m->wait = ks_begin_judge_method(&m->call, L);
    m->goal = ks_check_goal(L, m->wait, GOAL_SLOT);
}

/* Pushes a field, and says whether it is a table. */
static bool push_table(lua_State *L, int index, const char *key) {
    lua_getfield(L, index, key);
    return lua_istable(L, -1);
}

static ks_goal_terms terms_of(lua_State *L, int target) {
    ks_goal_terms terms = {.is_release = ks_boolean_field(L, GOAL_SLOT, "is_release"),
                           .has_name = ks_boolean_field(L, target, "name"),
                           .has_api_version = ks_boolean_field(L, target, "api_version"),
                           .is_hook = ks_boolean_field(L, target, "is_hook")};
    luaL_argcheck(L, push_table(L, GOAL_SLOT, "options"), GOAL_SLOT, "options expected");
    terms.is_guard = ks_boolean_field(L, -1, "is_guard");
    terms.is_explanatory = ks_boolean_field(L, -1, "is_explanatory");
    terms.awaits_deletion = ks_boolean_field(L, -1, "deleted");
    terms.must_exist = ks_boolean_field(L, -1, "must_exist");
    terms.is_strict = ks_boolean_field(L, -1, "strict");
    terms.has_criteria = ks_boolean_field(L, -1, "criteria");
    bool has_least = !terms.has_name && ks_boolean_field(L, -1, "min_count");
    terms.least_size = has_least ? (size_t)ks_or(ks_int_field(L, -1, "min_count"), INT64_MAX) : 1;
    terms.stable_for = ks_number_field(L, -1, "stable_for", 0);
    terms.expires = ks_boolean_field(L, target, "expires") && terms.has_name &&
                    !terms.is_explanatory && !terms.awaits_deletion;
    return terms;
}

/* The goal in a field of the goal's table, or NULL. */
static ks_goal *related_goal(lua_State *L, const ks_wait *wait, const char *key) {
    return push_table(L, GOAL_SLOT, key) ? ks_check_goal(L, wait, lua_gettop(L)) : NULL;
}

/* judge:add(goal, predecessor?) -> goal, which gains `id`; or the one that its part has already */
static int add(lua_State *L) {
    enum { PREDECESSOR = 3, TARGET = KS_JUDGE_STORE_SLOT + 1 };
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    luaL_checktype(L, GOAL_SLOT, LUA_TTABLE);
    luaL_argcheck(L, push_table(L, GOAL_SLOT, "target"), GOAL_SLOT, "a target expected");
    ks_goal_terms terms = terms_of(L, TARGET);
    ks_goal *predecessor = lua_isnil(L, PREDECESSOR) ? NULL : ks_check_goal(L, wait, PREDECESSOR);
    ks_goal *peer = related_goal(L, wait, "peer"), *release = related_goal(L, wait, "release");
    ks_release_part *part =
        release ? ks_add_part_of(wait, &call.arena, release, ks_text_field(L, TARGET, "key"))
                : NULL;
    ks_goal *goal = part ? *ks_goal_of_part(part, &terms) : NULL;
    if (!goal) {
        goal = ks_add_goal(wait, &call.arena, terms, peer, predecessor);
        if (part) ks_join_release(goal, release, part);
        lua_pushvalue(L, GOAL_SLOT);
        ks_set_int(L, "id", ks_int_of(goal->tracked.id));
        ks_set_tracked(L, goal);
    }
    goal->is_obsolete = false;
    ks_push_tracked(L, goal);
    return 1;
}

/* Pops a scope's table. */
static ks_scope *pop_scope(lua_State *L, const ks_wait *wait) {
    ks_scope *scope = ks_check_scope(L, wait->store, lua_gettop(L));
    lua_pop(L, 1);
    return scope;
}

static ks_record *record_field(lua_State *L, int index, const char *key) {
    lua_getfield(L, index, key);
    return *ks_check_record(L, lua_gettop(L));
}

static ks_goal_change change_argument(method *m, lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    if (push_table(L, index, "target")) lua_getfield(L, -1, "role");
    ks_goal_change change = {.role = (ks_role)luaL_checkoption(L, -1, "members", roles)};
    if (push_table(L, index, "scope")) {
        change.answered = pop_scope(L, m->wait);
        return change;
    }
    change.id = ks_or(ks_int_field(L, index, "id"), 0);
    change.record = record_field(L, index, "record");
    if (ks_boolean_field(L, index, "before")) change.before = record_field(L, index, "before");
    change.is_new = ks_boolean_field(L, index, "is_new");
    change.has_changed = ks_boolean_field(L, index, "has_changed");
    change.may_skip = ks_boolean_field(L, index, "may_skip");
    change.is_deleted = ks_boolean_field(L, index, "is_deleted");
    change.has_left = ks_boolean_field(L, index, "has_left");
    change.has_finished = ks_boolean_field(L, index, "has_finished");
    change.is_current =
        push_table(L, index, "diagnosis") && ks_is(ks_text_field(L, -1, "status"), "Current");
    if (!push_table(L, index, "needs")) return change;
    for (int i = 1; lua_rawgeti(L, -1, i), !lua_isnil(L, -1); i++) {
        ks_scope *need = pop_scope(L, m->wait);
        *(ks_scope **)ks_list_add(&m->call.arena, &change.needs, sizeof(ks_scope *)) = need;
    }
    return change;
}

/* judge:observe(goal, change, newcomer?) -> member? */
static int observe(lua_State *L) {
    enum { CHANGE = 3, NEWCOMER };
    method m;
    begin(&m, L);
    ks_goal_change change = change_argument(&m, L, CHANGE);
    lua_settop(L, KS_JUDGE_STORE_SLOT);
    int64_t last_id = m.wait->last_id;
    const ks_goal_member *member =
        ks_observe(m.wait, &m.call.arena, m.goal, &change, lua_toboolean(L, NEWCOMER));
    if (member && member->tracked.id > last_id) {
        lua_pushvalue(L, NEWCOMER);
        ks_set_tracked(L, member);
    }
    ks_push_tracked(L, member);
    return 1;
}

static ks_kind_lookup lookup_of(lua_State *L, const ks_wait *wait) {
    luaL_argcheck(L, push_table(L, GOAL_SLOT, "lookup"), GOAL_SLOT, "a lookup expected");
    ks_kind_lookup lookup = {.is_absent = ks_boolean_field(L, -1, "is_absent"),
                             .is_unrecorded = ks_boolean_field(L, -1, "is_unrecorded"),
                             .tried = ks_number_field(L, -1, "tried", KS_NEVER)};
    if (ks_boolean_field(L, -1, "failure")) lookup.tried = KS_NEVER;
    if (push_table(L, -1, "resource")) lookup.key = ks_text_field(L, -1, "key");
    if (!push_table(L, GOAL_SLOT, "added")) return lookup;
    lookup.namespace = ks_text_field(L, -1, "namespace");
    lookup.name = ks_text_field(L, -1, "name");
    lua_getfield(L, -1, "demanded");
    lookup.demanded = pop_scope(L, wait);
    return lookup;
}

static void push_following(lua_State *L, const ks_following *following) {
    lua_createtable(L, 0, 7);
    ks_push_tracked(L, following->goal);
    lua_setfield(L, -2, "goal");
    ks_set_string(L, "role", roles[following->role]);
    ks_set_string(L, "kind", following->kind);
    ks_set_string(L, "purpose", "records");
    ks_set_boolean(L, "is_required", following->is_required);
    ks_set_boolean(L, "is_exact", following->is_exact);
    ks_set_boolean(L, "is_aside",
                   following->role == KS_FOR_NAMESPACE || following->role == KS_FOR_EVENTS);
    lua_createtable(L, 0, 5);
    ks_set_selector(L, following->selector);
    ks_set_boolean(L, "all_namespaces", following->selector.namespace.size == 0);
    lua_setfield(L, -2, "query");
}

static void push_events(lua_State *L, const ks_goal *goal) {
    lua_createtable(L, (int)goal->events.count, 0);
    int count = 0;
    KS_EACH_IN_INDEX(const ks_seen, event, &goal->events) {
        ks_push_record(L, event->record);
        lua_rawseti(L, -2, ++count);
    }
}

/* judge:advance(goal, now) -> followings, the events to make a stand-in from? */
static int advance(lua_State *L) {
    method m;
    begin(&m, L);
    double now = luaL_checknumber(L, 3);
    ks_errands errands = ks_advance_goal(m.wait, &m.call.arena, m.goal, lookup_of(L, m.wait), now);
    ks_keep_sighting(L, m.goal);
    lua_createtable(L, (int)errands.followings.count, 0);
    for (size_t i = 0; i < errands.followings.count; i++) {
        push_following(L, &errands.followings.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    errands.needs_stand_in ? push_events(L, m.goal) : lua_pushnil(L);
    return 2;
}

/* judge:is_stale(release) -> boolean */
static int is_stale(lua_State *L) {
    method m;
    begin(&m, L);
    return ks_return_boolean(L, m.goal->is_stale);
}

/* judge:scope_of(goal) -> scope? */
static int scope_of(lua_State *L) {
    method m;
    begin(&m, L);
    const ks_scope *scope = ks_scope_of_goal(m.goal);
    scope ? ks_push_scope(L, KS_JUDGE_STORE_SLOT, scope) : lua_pushnil(L);
    return 1;
}

/* judge:absence_of(goal) -> fields of a diagnosis?, absent namespace?, has_never_appeared */
static int absence_of(lua_State *L) {
    method m;
    begin(&m, L);
    ks_absence absence = ks_absence_of(m.wait, &m.call.arena, m.goal);
    if (!absence.is_any) return 0;
    lua_createtable(L, 0, 4);
    ks_set_string(L, "status", absence.status);
    ks_set_string(L, "reason", absence.reason);
    ks_set_text(L, "message", absence.message);
    ks_set_boolean(L, "done", absence.is_done);
    absence.namespace.size ? ks_push_text(L, absence.namespace) : lua_pushnil(L);
    lua_pushboolean(L, absence.has_never_appeared);
    return 3;
}

/* judge:member_of(goal) -> member? */
static int member_of(lua_State *L) {
    method m;
    begin(&m, L);
    ks_push_tracked(L, ks_ring_next(&m.goal->members));
    return 1;
}

static int list_tracked(lua_State *L, bool with_members) {
    ks_call call;
    const ks_wait *wait = ks_begin_judge_method(&call, L);
    lua_newtable(L);
    int count = 0;
    KS_EACH_IN_RING(const ks_goal, goal, &wait->goals, tracked.listed) {
        ks_arena_reset(&call.arena);
        ks_goal_members members =
            with_members ? ks_sorted_members(&call.arena, goal) : (ks_goal_members){0};
        for (size_t i = 0; i <= members.count; i++) {
            ks_push_tracked(L, i < members.count ? &members.items[i]->tracked : &goal->tracked);
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

/* judge:goals() -> goals */
static int goals(lua_State *L) { return list_tracked(L, false); }

/* judge:subjects() -> each goal, after its members */
static int subjects(lua_State *L) { return list_tracked(L, true); }

const luaL_Reg ks_goal_methods[] = {
    {"add", add},
    {"observe", observe},
    {"advance", advance},
    {"is_stale", is_stale},
    {"scope_of", scope_of},
    {"absence_of", absence_of},
    {"member_of", member_of},
    {"goals", goals},
    {"subjects", subjects},
    {0},
};
