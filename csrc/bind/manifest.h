/* The targets that manifests give, as Lua tables. */
#ifndef KS_BIND_MANIFEST_H
#define KS_BIND_MANIFEST_H

#include "bind/lua_api.h"
#include "manifest/manifest.h"

void ks_push_object_target(lua_State *L, const ks_object_target *target);

#endif
