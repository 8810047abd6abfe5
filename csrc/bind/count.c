/* The methods of core.judge that are about a goal that counts pods. */
#include "bind/judge.h"

#include "bind/record.h"
#include "wait/count.h"

enum { GOAL_SLOT = 2 };

static ks_goal *check_count(lua_State *L, const ks_wait *wait) {
    ks_goal *goal = ks_check_goal(L, wait, GOAL_SLOT);
    luaL_argcheck(L, goal->count, GOAL_SLOT, "a goal that counts expected");
    return goal;
}

/* judge:start_count(goal, options, guard?) */
static int start_count(lua_State *L) {
    enum { OPTIONS = 3, GUARD };
    ks_call call;
    const ks_wait *wait = ks_begin_judge_method(&call, L);
    luaL_checktype(L, OPTIONS, LUA_TTABLE);
    ks_count_terms terms = {.phase = ks_text_field(L, OPTIONS, "phase"),
                            .job = ks_text_field(L, OPTIONS, "job"),
                            .cron_job = ks_text_field(L, OPTIONS, "cronjob"),
                            .selector = ks_selector_argument(L, OPTIONS),
                            .wanted = ks_or(ks_int_field(L, OPTIONS, "count"), INT64_MAX),
                            .has_selector = ks_boolean_field(L, OPTIONS, "selector"),
                            .as_aws_tester = ks_boolean_field(L, OPTIONS, "compat")};
    ks_goal *goal = ks_check_goal(L, wait, GOAL_SLOT);
    luaL_argcheck(L, !goal->count && !goal->parent, GOAL_SLOT, "a new goal expected");
    ks_start_count(&call.arena, goal, terms,
                   lua_isnil(L, GUARD) ? NULL : ks_check_goal(L, wait, GUARD));
    return 0;
}

/* judge:count_of(goal) -> count, is_known */
static int count_of(lua_State *L) {
    ks_call call;
    const ks_pod_count *count = check_count(L, ks_begin_judge_method(&call, L))->count;
    ks_push_integer(L, count->count);
    return 1 + ks_return_boolean(L, ks_is_count_known(count));
}

/* A pod that had ended is shown as it was then. */
static void set_counted(ks_call *call, const ks_pod_count *count) {
    ks_seen_list pods = ks_pods_of_count(&call->arena, count, true);
    lua_createtable(call->L, (int)pods.count, 0);
    for (size_t i = 0; i < pods.count; i++) {
        const ks_seen *pod = pods.items[i];
        bool had_ended = pod->before && ks_has_ended(&pod->before->object);
        ks_push_record(call->L, had_ended ? pod->before : pod->record);
        lua_rawseti(call->L, -2, (int)i + 1);
    }
    lua_setfield(call->L, -2, "counted");
}

static void set_others(ks_call *call, const ks_pod_count *count) {
    lua_State *L = call->L;
    ks_seen_list pods = ks_pods_of_count(&call->arena, count, false);
    lua_createtable(L, (int)pods.count, 0);
    for (size_t i = 0; i < pods.count; i++) {
        lua_createtable(L, 0, 2);
        ks_push_record(L, pods.items[i]->record);
        lua_setfield(L, -2, "record");
        ks_push_record(L, ks_eviction_of(count, &pods.items[i]->record->object));
        lua_setfield(L, -2, "eviction");
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "others");
}

/* judge:pods_of(goal) -> pods */
static int pods_of(lua_State *L) {
    ks_call call;
    const ks_wait *wait = ks_begin_judge_method(&call, L);
    const ks_pod_count *count = check_count(L, wait)->count;
    lua_createtable(L, 0, 4);
    set_counted(&call, count);
    if (count->pods_scope) set_others(&call, count);
    ks_set_boolean(L, "are_orphans", ks_has_only_orphans(count));
    ks_set_boolean(L, "lack_owner", ks_lacks_owner(wait, &call.arena, count));
    return 1;
}

const luaL_Reg ks_count_methods[] = {
    {"start_count", start_count},
    {"count_of", count_of},
    {"pods_of", pods_of},
    {0},
};
