/* URLs and IP addresses, as libcurl and libc read them. */
#ifndef KS_BIND_URL_H
#define KS_BIND_URL_H

#include "bind/lua_api.h"

void ks_open_url(lua_State *L);

#endif
