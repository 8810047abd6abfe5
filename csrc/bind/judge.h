/* What the bindings of a wait's judge and of its goals share. */
#ifndef KS_BIND_JUDGE_H
#define KS_BIND_JUDGE_H

#include "bind/store.h"
#include "wait/judge.h"

/* The stack of a judge's method, above four arguments and the call's own slot: the attachment,
 * which has the tables of goals, members and sightings by id; and the store. */
enum { KS_TRACKED_SLOT = 6, KS_JUDGE_STORE_SLOT };

ks_wait *ks_begin_judge_method(ks_call *call, lua_State *L);

/* The goal that the table at an index stands for. */
ks_goal *ks_check_goal(lua_State *L, const ks_wait *wait, int index);

/* Pushes the table of a goal or a member, or nil for NULL. */
void ks_push_tracked(lua_State *L, const void *tracked);

/* Pops the table that is to stand for a goal or a member, or nil when that goes. */
void ks_set_tracked(lua_State *L, const void *tracked);

/* Its code, or nil. */
void ks_push_ending(lua_State *L, ks_ending code);

/* A field of the table at an index. */
double ks_number_field(lua_State *L, int index, const char *key, double absent);

/* For a goal that has been advanced, or whose member has been judged. */
void ks_keep_sighting(lua_State *L, ks_goal *goal);

extern const luaL_Reg ks_goal_methods[], ks_part_methods[], ks_count_methods[];

#endif
