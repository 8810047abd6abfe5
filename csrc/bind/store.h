/* What the bindings of the store and of its queries share. */
#ifndef KS_BIND_STORE_H
#define KS_BIND_STORE_H

#include "bind/call.h"
#include "rules/assessment.h"
#include "store/store.h"

/* Raises if it is closed, or if a change to it was cut short. It finishes any commit, so that
 * nobody sees part of a list. */
ks_store *ks_check_store(lua_State *L, int index);

/* Raises only if it is closed. */
ks_store *ks_check_open_store(lua_State *L, int index);

/* Pushes an empty one. */
ks_store *ks_push_store(lua_State *L);

/* Pushes a store, and then the diagnosis of an object that has only these relatives. */
void ks_push_explanation(ks_call *call, const ks_object *object, ks_objects related,
                         ks_terms terms);

/* Gives the table on top the kind and selectors that ks_demand_argument reads. */
void ks_set_scope_names(lua_State *L, const ks_scope *scope);

/* Pushes the table for a scope of the store at `store_index`: the same one each time. */
void ks_push_scope(lua_State *L, int store_index, const ks_scope *scope);
void ks_push_scopes(lua_State *L, int store_index, ks_scopes scopes);

/* The scope that such a table stands for. */
ks_scope *ks_check_scope(lua_State *L, const ks_store *store, int index);

/* What a table with a resource's kind and api_version, and perhaps selectors, demands. */
ks_demand ks_demand_argument(lua_State *L, int index);

#endif
