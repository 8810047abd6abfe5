/* The parts of kubestatus.core. Each adds its functions to the table on top of the stack. */
#ifndef KS_BIND_MODULES_H
#define KS_BIND_MODULES_H

#include "bind/lua_api.h"

void ks_open_call(lua_State *L);
void ks_open_classify(lua_State *L);
void ks_open_store(lua_State *L);
void ks_open_selection(lua_State *L);
void ks_open_query(lua_State *L);
void ks_open_judge(lua_State *L);
void ks_open_cache(lua_State *L);
void ks_open_hub(lua_State *L);
void ks_open_record(lua_State *L);
void ks_open_report(lua_State *L);
void ks_open_capture(lua_State *L);
void ks_open_helm(lua_State *L);
void ks_open_reader(lua_State *L);
void ks_open_yaml(lua_State *L);
void ks_open_input(lua_State *L);
void ks_open_folder(lua_State *L);
void ks_open_saved_logs(lua_State *L);
void ks_open_grid(lua_State *L);
void ks_open_http(lua_State *L);
void ks_open_url(lua_State *L);
void ks_open_child(lua_State *L);
void ks_open_system(lua_State *L);
void ks_open_output_file(lua_State *L);
void ks_open_sandbox(lua_State *L);
void ks_open_policy(lua_State *L);
void ks_open_rules(lua_State *L);
void ks_open_member(lua_State *L);
void ks_open_outgoing(lua_State *L);
void ks_open_requests(lua_State *L);
void ks_open_discovery(lua_State *L);
void ks_open_logs(lua_State *L);

/* Those that have nothing else to set up. */
extern const luaL_Reg ks_render_functions[], ks_document_functions[], ks_item_functions[],
    ks_view_functions[];
extern const luaL_Reg ks_adapters_functions[], ks_signals_functions[], ks_cjson_functions[],
    ks_json_writer_functions[], ks_release_functions[], ks_text_functions[];
extern const luaL_Reg ks_paths_functions[], ks_pods_functions[];
extern const luaL_Reg ks_words_functions[], ks_merge_functions[];
extern const luaL_Reg ks_manifest_functions[];
extern const luaL_Reg ks_endpoints_functions[];

#endif
