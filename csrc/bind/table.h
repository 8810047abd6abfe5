/* Decoded Lua tables to model. Access is raw, and the model borrows the tables' strings. */
#ifndef KS_BIND_TABLE_H
#define KS_BIND_TABLE_H

#include "bind/lua_api.h"
#include "model/builder.h"

/* Fills a zeroed object from the table at an absolute index. */
void ks_read_table(lua_State *L, int index, ks_builder *builder, const ks_schema *schema,
                   void *model);

/* How many items the table at an absolute index has, or -1 if it is not an array. */
int ks_array_length(lua_State *L, int index);

/* An array of strings, ending in NULL. It lives on Lua's stack, and they in the caller's table. */
char **ks_check_strings(lua_State *L, int index);

#endif
