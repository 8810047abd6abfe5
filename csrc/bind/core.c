/* kubestatus.core. types/core.lua describes every function. */
#include "bind/modules.h"

__attribute__((visibility("default"))) int luaopen_kubestatus_core(lua_State *L);

int luaopen_kubestatus_core(lua_State *L) {
    lua_newtable(L);
    ks_open_call(L);
    ks_open_classify(L);
    ks_open_store(L);
    ks_open_selection(L);
    ks_open_query(L);
    ks_open_judge(L);
    ks_open_cache(L);
    ks_open_hub(L);
    ks_add_functions(L, ks_adapters_functions);
    ks_add_functions(L, ks_manifest_functions);
    ks_add_functions(L, ks_release_functions);
    ks_open_record(L);
    ks_add_functions(L, ks_endpoints_functions);
    ks_open_reader(L);
    ks_add_functions(L, ks_paths_functions);
    ks_add_functions(L, ks_pods_functions);
    ks_open_capture(L);
    ks_open_helm(L);
    ks_add_functions(L, ks_cjson_functions);
    ks_add_functions(L, ks_json_writer_functions);
    ks_open_yaml(L);
    ks_add_functions(L, ks_text_functions);
    ks_add_functions(L, ks_words_functions);
    ks_add_functions(L, ks_merge_functions);
    ks_open_report(L);
    ks_add_functions(L, ks_item_functions);
    ks_add_functions(L, ks_view_functions);
    ks_add_functions(L, ks_render_functions);
    ks_add_functions(L, ks_document_functions);
    ks_open_input(L);
    ks_open_folder(L);
    ks_open_saved_logs(L);
    ks_open_grid(L);
    ks_open_http(L);
    ks_open_requests(L);
    ks_open_discovery(L);
    ks_open_logs(L);
    ks_open_outgoing(L);
    ks_open_url(L);
    ks_open_child(L);
    ks_open_system(L);
    ks_open_output_file(L);
    ks_add_functions(L, ks_signals_functions);
    ks_open_sandbox(L);
    ks_open_policy(L);
    ks_open_rules(L);
    ks_open_member(L);
    ks_push_empty_arrays(L);
    lua_setfield(L, -2, "empty_arrays");
    luaL_newmetatable(L, KS_FAILURE_TYPE);
    lua_setfield(L, -2, "Failure");
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, -2, "null");
    return 1;
}
