/* The selections of store/select.h, as Lua values. */
#ifndef KS_BIND_SELECTION_H
#define KS_BIND_SELECTION_H

#include "bind/call.h"
#include "store/select.h"

/* Pushes an empty one. */
ks_selection *ks_push_selection(lua_State *L);

/* The argument if it is a selection. Otherwise pushes one of a list's records, which it closes. */
ks_selection *ks_selection_argument(ks_call *call, int index);

#endif
