/* Keeps recent strings on Lua's stack. The objects of a list share most of their values, and Lua
 * would hash each short one again, and copy each long one. */
#ifndef KS_BIND_RECENT_H
#define KS_BIND_RECENT_H

#include "bind/lua_api.h"

enum { KS_RECENT_BITS = 7, KS_RECENT_TEXTS = 1 << KS_RECENT_BITS };

typedef struct {
    lua_State *L;
    int first_slot;
    ks_text texts[KS_RECENT_TEXTS];
} ks_recent;

/* Takes that many slots of the stack. */
void ks_start_recent(ks_recent *recent, lua_State *L);

void ks_push_recent(ks_recent *recent, ks_text text);

#endif
