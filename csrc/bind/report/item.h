/* Diagnoses in Lua tables as items. Access is raw, and an item borrows its table's strings. */
#ifndef KS_BIND_REPORT_ITEM_H
#define KS_BIND_REPORT_ITEM_H

#include "bind/call.h"
#include "report/item.h"

/* These read the value on top of the stack. */
ks_object_name ks_to_object_name(lua_State *L);
ks_texts ks_to_texts(ks_call *call); /* of a list of warnings, their reasons */
ks_item ks_to_item(ks_call *call);

/* Replaces the diagnosis on top by what is shown for it: itself, or its last Job under its name. */
ks_item ks_to_shown(ks_call *call, bool is_of_wait, ks_state_id *state);

const char *ks_state_name(ks_state_id state);

#endif
