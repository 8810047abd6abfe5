/* core.judge: a wait's judge, for Lua. Its goals' methods are in goal.c, parts.c and count.c. */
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
    ks_begin_scratch(call, L, ARGUMENTS);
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
                              .tried = ks_number_field(L, -1, "tried", -KS_NEVER),
                              .has_targets = ks_boolean_field(L, -1, "has_targets")};
    lua_getfield(L, -1, "view");
    if (lua_toboolean(L, -1)) lua_getfield(L, -1, "reflector");
    freshness.stream = lua_topointer(L, -1);
    if (freshness.stream) freshness.list_time = ks_number_field(L, -1, "list_seconds", 0);
    lua_settop(L, top);
    return freshness;
}

/* core.judge(store, terms, now) -> judge */
static int new_judge(lua_State *L) {
    ks_store *store = ks_check_store(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    double now = luaL_checknumber(L, 3);
    ks_wait terms = {.store = store,
                     .freshness_of = freshness_of,
                     .is_of_dump = ks_boolean_field(L, 2, "is_of_dump"),
                     .keeps_going = ks_boolean_field(L, 2, "keeps_going"),
                     .is_held = ks_boolean_field(L, 2, "is_held"),
                     .may_override_failure = ks_boolean_field(L, 2, "may_override_failure"),
                     .timeout = ks_number_field(L, 2, "timeout", 0),
                     .request_timeout = ks_number_field(L, 2, "request_timeout", 0)};
    ks_wait *wait = ks_new_userdata(L, JUDGE_TYPE, sizeof *wait);
    lua_newtable(L);
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "store");
    ks_set_attachment(L, -2);
    *wait = terms;
    ks_start_wait(wait, now);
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

static ks_judgement judgement_of(lua_State *L, int member, int change) {
    lua_getfield(L, member, "code");
    lua_getfield(L, member, "diagnosis");
    ks_text status = ks_text_field(L, -1, "status");
    return (ks_judgement){.is_done = ks_boolean_field(L, -1, "done"),
                          .is_final = ks_boolean_field(L, -1, "final"),
                          .has_cause = ks_boolean_field(L, -1, "cause"),
                          .depends_on_time = ks_boolean_field(L, member, "depends_on_time"),
                          .is_going = ks_is_among(status, "Terminating NotFound"),
                          .has_suspect = ks_boolean_field(L, change, "suspect"),
                          .is_past = ks_boolean_field(L, change, "is_past"),
                          .code = (ks_ending)luaL_checkoption(L, -2, "", endings),
                          .due = ks_number_field(L, member, "due", KS_NEVER)};
}

/* judge:note_judged(goal, member, now) */
static int note_judged(lua_State *L) {
    enum { GOAL = 2, MEMBER, NOW, CHANGE = KS_JUDGE_STORE_SLOT + 1 };
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_goal *goal = ks_check_goal(L, wait, GOAL);
    luaL_checktype(L, MEMBER, LUA_TTABLE);
    lua_getfield(L, MEMBER, "change");
    ks_goal_member *member = ks_member_of(wait, goal, ks_or(ks_int_field(L, CHANGE, "id"), -1));
    luaL_argcheck(L, member && !member->is_concluded, MEMBER, "a dirty member expected");
    ks_note_judgement(wait, member, judgement_of(L, MEMBER, CHANGE), luaL_checknumber(L, NOW));
    ks_keep_sighting(L, goal);
    return 0;
}

/* judge:is_evidence_at_risk() -> boolean */
static int is_evidence_at_risk(lua_State *L) {
    ks_call call;
    return ks_return_boolean(L, ks_take_evidence_at_risk(ks_begin_judge_method(&call, L)));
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

/* judge:decide() -> code? */
static int decide(lua_State *L) {
    ks_call call;
    ks_push_ending(L, ks_decide_wait(ks_begin_judge_method(&call, L)));
    return 1;
}

/* judge:is(name) -> boolean */
static int is(lua_State *L) {
    static const char *const names[] = {"met", "held", "abandoned", "short_of_evidence", NULL};
    ks_call call;
    const ks_wait *wait = ks_begin_judge_method(&call, L);
    const bool facts[] = {wait->is_met, wait->is_held, !wait->is_held && wait->gate.code,
                          wait->lost_evidence > 0};
    return ks_return_boolean(L, facts[luaL_checkoption(L, 2, NULL, names)]);
}

/* judge:deadline() -> time */
static int deadline(lua_State *L) {
    ks_call call;
    lua_pushnumber(L, ks_begin_judge_method(&call, L)->deadline);
    return 1;
}

static void push_relists(lua_State *L, const ks_round *round) {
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
}

/* judge:settle(now, is_settled, has_late_targets) -> round */
static int settle(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_round round = {&call.arena, luaL_checknumber(L, 2), lua_toboolean(L, 3),
                      .has_late_targets = lua_toboolean(L, 4)};
    ks_ending code = ks_settle(wait, &round);
    lua_createtable(L, 0, 5);
    ks_set_string(L, "code", endings[code]);
    ks_set_boolean(L, "has_news", round.has_news);
    ks_set_boolean(L, "starts_command", round.starts_command);
    lua_pushnumber(L, round.due);
    lua_setfield(L, -2, "due");
    push_relists(L, &round);
    lua_setfield(L, -2, "relists");
    return 1;
}

/* judge:end_command(now, code?) */
static int end_command(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_end_command(wait, luaL_checknumber(L, 2), (ks_ending)luaL_checkoption(L, 3, "", endings));
    return 0;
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

void ks_open_judge(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"run_timers", run_timers},
        {"next_dirty", next_dirty},
        {"note_judged", note_judged},
        {"is_evidence_at_risk", is_evidence_at_risk},
        {"next_pending", next_pending},
        {"next_touched", next_touched},
        {"decide", decide},
        {"is", is},
        {"deadline", deadline},
        {"settle", settle},
        {"end_command", end_command},
        {"conclude", conclude},
        {"final_code", final_code},
        {0},
    };
    ks_register_type(L, JUDGE_TYPE, methods, close_judge);
    luaL_getmetatable(L, JUDGE_TYPE);
    ks_add_functions(L, ks_goal_methods);
    ks_add_functions(L, ks_part_methods);
    ks_add_functions(L, ks_count_methods);
    lua_pop(L, 1);
    ks_add_functions(L, (const luaL_Reg[]){{"judge", new_judge}, {0}});
}
