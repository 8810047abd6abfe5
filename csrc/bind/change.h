/* What query:poll gives, as Lua tables. */
#ifndef KS_BIND_CHANGE_H
#define KS_BIND_CHANGE_H

#include "bind/store.h"
#include "store/query.h"

/* The stack of a query's method, above three arguments and the call's own slot: the attachment,
 * which has the targets' tables by id; the store; and the empty array that a report's items share.
 */
enum { KS_TARGETS_SLOT = 5, KS_QUERY_STORE_SLOT, KS_NO_CONDITIONS_SLOT };

/* One that is open, and not running. */
ks_store_query *ks_check_query(lua_State *L, int index);

void ks_push_target(lua_State *L, const ks_target *target);
void ks_push_change(ks_call *call, const ks_store_query *query, const ks_member *member,
                    const ks_examination *found);

/* With a diagnosis, each has its rank. */
void ks_push_containers(lua_State *L, ks_started_containers containers, const ks_diagnosis *d);

/* Says that a target's scope has answered. */
void ks_push_announcement(lua_State *L, const ks_target *target);

#endif
