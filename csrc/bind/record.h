/* A record is what Lua keeps of an object: its identity, and its model as one userdata. */
#ifndef KS_BIND_RECORD_H
#define KS_BIND_RECORD_H

#include "bind/lua_api.h"
#include "model/object.h"

void ks_push_record(lua_State *L, const ks_object *object);

/* NULL unless the value is a model. */
ks_object *ks_to_model(lua_State *L, int index);

void ks_push_map(lua_State *L, ks_map map);
void ks_push_texts(lua_State *L, ks_texts texts);

#endif
