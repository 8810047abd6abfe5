/* The methods of core.judge that are about a release and its parts. */
#include "bind/judge.h"

#include "wait/release.h"

enum { RELEASE_SLOT = 2 };

static ks_goal *check_release(lua_State *L, const ks_wait *wait) {
    ks_goal *goal = ks_check_goal(L, wait, RELEASE_SLOT);
    luaL_argcheck(L, goal->terms.is_release, RELEASE_SLOT, "a release expected");
    return goal;
}

void ks_keep_sighting(lua_State *L, ks_goal *goal) {
    const ks_goal_member *member = ks_sight_part(goal);
    if (!member) return;
    ks_push_tracked(L, member);
    ks_push_integer(L, goal->part->id);
    lua_createtable(L, 0, 3);
    lua_getfield(L, -3, "diagnosis");
    lua_setfield(L, -2, "diagnosis");
    lua_getfield(L, -3, "change");
    lua_setfield(L, -2, "change");
    ks_set_boolean(L, "is_past", true);
    lua_rawset(L, KS_TRACKED_SLOT);
    lua_pop(L, 1);
}

/* judge:sighting_of(release, key) -> the present or else the kept one?, the kept one? */
static int sighting_of(lua_State *L) {
    ks_call call;
    const ks_wait *wait = ks_begin_judge_method(&call, L);
    const ks_release_part *part = ks_find_part(wait, check_release(L, wait), ks_check_text(L, 3));
    if (!part) return 0;
    ks_push_integer(L, part->id);
    lua_rawget(L, KS_TRACKED_SLOT);
    const ks_goal_member *present = ks_present_member(part);
    present ? ks_push_tracked(L, present) : lua_pushvalue(L, -1);
    lua_insert(L, -2);
    return 2;
}

/* judge:renew(release) -> boolean */
static int renew(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    return ks_return_boolean(L, ks_renew_release(wait, check_release(L, wait)));
}

/* judge:prune(release) -> the goals that it has removed */
static int prune(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    const ks_goal *release = check_release(L, wait);
    lua_newtable(L);
    int count = 0;
    for (ks_goal *goal = ks_ring_next(&wait->goals), *next; goal; goal = next) {
        next = ks_ring_next(&goal->tracked.listed);
        if (goal->parent != release || !goal->is_obsolete) continue;
        ks_push_tracked(L, goal);
        lua_rawseti(L, -2, ++count);
        lua_pushnil(L);
        ks_set_tracked(L, goal);
        *ks_goal_of_part(goal->part, &goal->terms) = NULL;
        ks_remove_goal(wait, goal);
    }
    return 1;
}

/* judge:set_moving_on(release, is_moving_on) */
static int set_moving_on(lua_State *L) {
    ks_call call;
    ks_wait *wait = ks_begin_judge_method(&call, L);
    ks_set_moving_on(wait, check_release(L, wait), lua_toboolean(L, 3));
    return 0;
}

const luaL_Reg ks_part_methods[] = {
    {"sighting_of", sighting_of},
    {"renew", renew},
    {"prune", prune},
    {"set_moving_on", set_moving_on},
    {0},
};
