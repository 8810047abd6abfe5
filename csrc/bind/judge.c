/* core.judge: a wait's judge, for Lua. Its goals' methods are in goal.c and count.c. */
#include "bind/judge.h"

#include "bind/modules.h"
#include "wait/proof.h"

#define JUDGE_TYPE "kubestatus.WaitJudge"

enum { JUDGE_SLOT = 1, ARGUMENTS = 4 };

static const char *const endings[] = {"",      "ok",   "aborted", "timeout", "not_found",
                                      "retry", "gone", "failed",  NULL};

ks_wait *ks_begin_judge_method(ks_call *call, lua_State *L) {
    ks_wait *wait = luaL_checkudata(L, JUDGE_SLOT, JUDGE_TYPE);
    luaL_argcheck(L, wait->store, JUDGE_SLOT, "the judge is closed");
    ks_begin_call(call, L, ARGUMENTS, KS_READ_EVERYTHING);
    ks_push_attachment(L, JUDGE_SLOT);
    lua_getfield(L, KS_TRACKED_SLOT, "store");
    /* A wait that bad input has cut short must still tell of its targets. */
    ks_check_open_store(L, KS_JUDGE_STORE_SLOT);
    return wait;
}

void ks_push_tracked(lua_State *L, const void *tracked) {
    ks_push_integer(L, tracked ? ((const ks_tracked *)tracked)->id : 0);
    lua_rawget(L, KS_TRACKED_SLOT);
}

void ks_set_tracked(lua_State *L, const void *tracked) {
    ks_push_integer(L, ((const ks_tracked *)tracked)->id);
    lua_insert(L, -2);
    lua_rawset(L, KS_TRACKED_SLOT);
}

double ks_number_field(lua_State *L, int index, const char *key, double absent) {
    lua_getfield(L, index, key);
    double number = lua_isnumber(L, -1) ? lua_tonumber(L, -1) : absent;
    lua_pop(L, 1);
    return number;
}

void ks_push_ending(lua_State *L, ks_ending code) {
    code ? (void)lua_pushstring(L, endings[code]) : lua_pushnil(L);
}

/* The loop of sync/init.lua keeps this in a scope's table. A dump's is as new as can be. */
static ks_freshness freshness_of(ks_arena *arena, const ks_scope *scope) {
    lua_State *L = ((ks_call *)arena->owner)->L;
    int top = lua_gettop(L);
    ks_push_scope(L, KS_JUDGE_STORE_SLOT, scope);
    ks_freshness freshness = {.confirmed = ks_number_field(L, -1, "confirmed", KS_NEVER),
                              .tried = ks_number_field(L, -1, "tried", -KS_NEVER)};
    lua_getfield(L, -1, "view");
    if (lua_toboolean(L, -1)) lua_getfield(L, -1, "reflector");
    freshness.stream = lua_topointer(L, -1);
    if (freshness.stream) freshness.list_time = ks_number_field(L, -1, "list_seconds", 0);
    lua_settop(L, top);
    return freshness;
}

/* core.judge(store, terms) -> judge */
static int new_judge(lua_State *L) {
    ks_store *store = ks_check_store(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    ks_wait terms = {.store = store,
                     .freshness_of = freshness_of,
                     .is_of_dump = ks_boolean_field(L, 2, "is_of_dump"),
                     .keeps_going = ks_boolean_field(L, 2, "keeps_going"),
                     .is_held = ks_boolean_field(L, 2, "is_held"),
                     .may_override_failure = ks_boolean_field(L, 2, "may_override_failure"),
                     .lists_once = ks_boolean_field(L, 2, "lists_once"),
                     .request_timeout = ks_number_field(L, 2, "request_timeout", 0)};
    ks_wait *wait = ks_new_userdata(L, JUDGE_TYPE, sizeof *wait);
    lua_newtable(L);
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "store");
    ks_set_attachment(L, -2);
    *wait = terms;
    ks_start_wait(wait);
    return 1;
}

static int close_judge(lua_State *L) {
    ks_wait_free(luaL_checkudata(L, JUDGE_SLOT, JUDGE_TYPE));
    return 0;
}

/* judge:run_timers(now, is_past_deadline) */
static int run_timers(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_run_timers(wait, luaL_checknumber(L, 2), lua_toboolean(L, 3));
    return 0;
}

/* judge:next_dirty() -> member?, is_removed */
static int next_dirty(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_goal_member *member = ks_ring_take(&wait->dirty);
    ks_push_tracked(L, member);
    if (!member || member->goal) return 1;
    lua_pushnil(L);
    ks_set_tracked(L, member);
    ks_delete_member(wait, member);
    return 1 + ks_return_boolean(L, true);
}

/* judge:note_judged(goal, member, now) */
static int note_judged(lua_State *L) {
    enum { GOAL = 2, MEMBER, NOW };
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    luaL_checktype(L, MEMBER, LUA_TTABLE);
    lua_getfield(L, MEMBER, "change");
    int64_t id = ks_or(ks_int_field(L, -1, "id"), -1);
    lua_getfield(L, MEMBER, "diagnosis");
    lua_getfield(L, MEMBER, "code");
    ks_judgement judgement = {.is_done = ks_boolean_field(L, -2, "done"),
                              .is_final = ks_boolean_field(L, -2, "final"),
                              .depends_on_time = ks_boolean_field(L, MEMBER, "depends_on_time"),
                              .code = (ks_ending)luaL_checkoption(L, -1, "", endings),
                              .due = ks_number_field(L, MEMBER, "due", KS_NEVER)};
    ks_goal_member *member = ks_member_of(wait, ks_check_goal(L, wait, GOAL), id);
    luaL_argcheck(L, member, MEMBER, "a member of that goal expected");
    ks_note_judgement(wait, member, judgement, luaL_checknumber(L, NOW));
    return 0;
}

/* judge:next_pending() -> goal? */
static int next_pending(lua_State *L) {
    ks_call call;
    ks_push_tracked(L, ks_ring_take(&ks_begin_judge_method(&call, L)->pending));
    return 1;
}

/* judge:next_touched() -> goal or member? */
static int next_touched(lua_State *L) {
    ks_call call;
    ks_push_tracked(L, ks_ring_take(&ks_begin_judge_method(&call, L)->touched));
    return 1;
}

/* judge:decide() -> code?, due */
static int decide(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_push_ending(L, ks_decide_wait(wait));
    lua_pushnumber(L, wait->earliest);
    return 2;
}

/* judge:is_met() -> boolean */
static int is_met(lua_State *L) {
    ks_call call;
    return ks_return_boolean(L, ks_begin_judge_method(&call, L)->is_met);
}

enum { ROUND_SLOT = 2 };

static ks_round round_argument(ks_call *call) {
    lua_State *L = call->L;
    luaL_checktype(L, ROUND_SLOT, LUA_TTABLE);
    return (ks_round){.arena = &call->arena,
                      .now = ks_number_field(L, ROUND_SLOT, "now", 0),
                      .is_settled = ks_boolean_field(L, ROUND_SLOT, "is_settled"),
                      .has_late_targets = ks_boolean_field(L, ROUND_SLOT, "has_late_targets")};
}

static void set_relists(lua_State *L, const ks_round *round) {
    lua_createtable(L, (int)round->relists.count, 0);
    for (size_t i = 0; i < round->relists.count; i++) {
        const ks_relist *relist = &round->relists.items[i];
        lua_createtable(L, 0, 3);
        lua_pushnumber(L, relist->since);
        lua_setfield(L, -2, "since");
        ks_set_boolean(L, "is_afresh", relist->is_afresh);
        if (relist->scopes.count) {
            ks_push_scopes(L, KS_JUDGE_STORE_SLOT, relist->scopes);
            lua_setfield(L, -2, "scopes");
        }
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, ROUND_SLOT, "relists");
}

/* judge:settle(round) -> code?, due */
static int settle(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_round round = round_argument(&call);
    ks_push_ending(L, ks_settle(wait, &round));
    lua_pushnumber(L, round.due);
    set_relists(L, &round);
    return 2;
}

/* judge:has_tried_all(round, time) -> boolean */
static int has_tried_all(lua_State *L) {
    ks_call call;
    const ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_round round = round_argument(&call);
    bool has_tried = ks_has_tried_all(wait, &round, luaL_checknumber(L, 3));
    set_relists(L, &round);
    return ks_return_boolean(L, has_tried);
}

/* judge:news_time(round) -> time */
static int news_time(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_round round = round_argument(&call);
    lua_pushnumber(L, ks_news_time(wait, &round));
    return 1;
}

/* judge:conclude(time) */
static int conclude(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_conclude_members(wait, luaL_checknumber(L, 2));
    return 0;
}

/* judge:final_code(code) -> code */
static int final_code(lua_State *L) {
    ks_call call;
    const ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_push_ending(L, ks_final_ending(wait, (ks_ending)luaL_checkoption(L, 2, NULL, endings)));
    return 1;
}

/* judge:note_command() */
static int note_command(lua_State *L) {
    ks_call call;
    ks_note_command(ks_begin_judge_method(&call, L));
    return 0;
}

/* judge:stop_holding() */
static int stop_holding(lua_State *L) {
    ks_call call;
    ks_stop_holding(ks_begin_judge_method(&call, L));
    return 0;
}

void ks_open_judge(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"run_timers", run_timers},
        {"next_dirty", next_dirty},
        {"note_judged", note_judged},
        {"next_pending", next_pending},
        {"next_touched", next_touched},
        {"decide", decide},
        {"is_met", is_met},
        {"settle", settle},
        {"has_tried_all", has_tried_all},
        {"news_time", news_time},
        {"conclude", conclude},
        {"final_code", final_code},
        {"note_command", note_command},
        {"stop_holding", stop_holding},
        {0},
    };
    ks_register_type(L, JUDGE_TYPE, methods, close_judge);
    luaL_getmetatable(L, JUDGE_TYPE);
    ks_add_functions(L, ks_goal_methods);
    ks_add_functions(L, ks_count_methods);
    lua_pop(L, 1);
    ks_add_functions(L, (const luaL_Reg[]){{"judge", new_judge}, {0}});
}
