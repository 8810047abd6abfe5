/* What the calls that block share. */
#ifndef KS_BIND_SYSTEM_H
#define KS_BIND_SYSTEM_H

#include "bind/lua_api.h"

/* How long to block: an argument, brought within what the system calls take. */
double ks_check_seconds(lua_State *L, int index);

/* Call it when a signal cut a blocking wait short. */
void ks_honour_interrupt(lua_State *L);

#endif
