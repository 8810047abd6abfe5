/* Records as Lua values. */
#ifndef KS_BIND_RECORD_H
#define KS_BIND_RECORD_H

#include "bind/call.h"
#include "store/selector.h"

/* Pushes a record with a reference of its own, or nil for NULL. */
void ks_push_record(lua_State *L, ks_record *record);
ks_record *ks_push_new_record(ks_call *call, const ks_object *object, ks_text json);

/* Where the value keeps its reference. */
ks_record **ks_check_record(lua_State *L, int index);

/* The same for an item of a list, or NULL past the last. */
ks_record **ks_record_in(lua_State *L, int list, size_t index);

/* NULL unless the value is a record. */
const ks_object *ks_to_model(lua_State *L, int index);
const ks_object *ks_check_model(lua_State *L, int index);

/* The fields namespace, name, selector and field_selector of a table, which keeps their texts. */
ks_selector ks_selector_argument(lua_State *L, int index);

/* Sets them in the table on top. */
void ks_set_selector(lua_State *L, ks_selector selector);

void ks_push_map(lua_State *L, ks_map map);
void ks_push_texts(lua_State *L, ks_texts texts);

#endif
