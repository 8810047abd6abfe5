/* Lets a reader take a body straight from its transfer. As Lua strings, a long list's pieces would
 * cost a copy each, and keep the collector running. */
#ifndef KS_BIND_HTTP_H
#define KS_BIND_HTTP_H

#include "bind/lua_api.h"

/* A string, or a transfer's current piece. */
ks_text ks_check_bytes(lua_State *L, int index);

#endif
