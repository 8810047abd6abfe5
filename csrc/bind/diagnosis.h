/* Verdicts and diagnoses as Lua tables. */
#ifndef KS_BIND_DIAGNOSIS_H
#define KS_BIND_DIAGNOSIS_H

#include "bind/call.h"
#include "explain/explain.h"

void ks_push_verdict(lua_State *L, const ks_object *object, const ks_verdict *verdict,
                     ks_rule_set rules);

/* `no_conditions` is 0, or the stack index of an empty array that many diagnoses share. */
void ks_push_diagnosis(ks_call *call, const ks_query *q, const ks_diagnosis *diagnosis,
                       int no_conditions);

/* These set a field of the table on top, unless it would be empty. */
void ks_set_warnings(lua_State *L, const ks_verdict *verdict);
void ks_set_root(lua_State *L, ks_object_name root);

/* A script's answer and the caller's terms, or none for anything but a table. */
ks_terms ks_terms_argument(lua_State *L, int index);

#endif
