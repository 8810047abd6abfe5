/* The parts of kubestatus.core. Each adds its functions to the table on top of the stack. */
#ifndef KS_BIND_MODULES_H
#define KS_BIND_MODULES_H

#include "bind/lua_api.h"

void ks_open_call(lua_State *L);
void ks_open_classify(lua_State *L);
void ks_open_store(lua_State *L);
void ks_open_query(lua_State *L);
void ks_open_adapters(lua_State *L);
void ks_open_record(lua_State *L);
void ks_open_reader(lua_State *L);
void ks_open_cjson(lua_State *L);
void ks_open_json_writer(lua_State *L);
void ks_open_yaml(lua_State *L);
void ks_open_text(lua_State *L);
void ks_open_gzip(lua_State *L);
void ks_open_grid(lua_State *L);
void ks_open_http(lua_State *L);
void ks_open_url(lua_State *L);
void ks_open_child(lua_State *L);
void ks_open_system(lua_State *L);
void ks_open_signals(lua_State *L);
void ks_open_sandbox(lua_State *L);
void ks_open_policy(lua_State *L);

#endif
