/* Calls between the host and a limited state that lasts as long as the host holds one of its
 * functions. Values are copied both ways, and a function becomes one that calls the original. */
#ifndef KS_BIND_SANDBOX_BRIDGE_H
#define KS_BIND_SANDBOX_BRIDGE_H

#include "bind/sandbox/limits.h"

/* What Lua calls the code in messages. */
#define KS_BRIDGE_CHUNK_NAME "policy"

void ks_register_bridge(lua_State *L);

/* Pushes a function that runs `entry` in a new state. Each call from the host has the limits to
 * itself, and raises its errors after `prefix`. Once a limit is reached, every later call raises.
 */
void ks_push_bridged(lua_State *L, lua_CFunction entry, const char *prefix);

#endif
