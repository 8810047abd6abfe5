/* Manifests, ready to be sent. */
#include "api/outgoing.h"
#include "api/body.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "bind/record.h"

static void push_manifest(lua_State *L, const ks_outgoing *manifest) {
    lua_createtable(L, 0, 7);
    ks_set_text(L, "api_version", manifest->api_version);
    ks_set_text(L, "kind", manifest->kind);
    ks_set_text(L, "namespace", manifest->namespace);
    ks_set_text(L, "name", manifest->name);
    ks_set_text(L, "json", manifest->json);
    if (ks_has(manifest->definition))
        ks_set_int(L, "definition", ks_int_of(ks_or(manifest->definition, 0) + 1));
    ks_push_texts(L, manifest->secrets);
    lua_setfield(L, -2, "secrets");
}

/* core.manifest_to_create(json, written?) -> manifest */
static int manifest_to_create(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_SUMMARY);
    ks_text json = ks_check_text(L, 1);
    ks_outgoing manifest = ks_manifest_to_create(&call.input, json);
    ks_raise_any(&call.arena, ks_describe_malformed(&call, "JSON", json.data, 0));
    push_manifest(L, &manifest);
    ks_set_text(L, "written", ks_from_first_content(ks_to_text(L, 2)));
    return 1;
}

/* core.manifests_to_apply(json) -> manifests */
static int manifests_to_apply(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_SUMMARY);
    ks_text json = ks_check_text(L, 1);
    ks_outgoing_list manifests = ks_manifests_to_apply(&call.input, json);
    ks_raise_any(&call.arena, ks_describe_malformed(&call, "JSON", json.data, 0));
    lua_createtable(L, (int)manifests.count, 0);
    for (size_t i = 0; i < manifests.count; i++) {
        push_manifest(L, &manifests.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

void ks_open_outgoing(lua_State *L) {
    static const luaL_Reg functions[] = {{"manifest_to_create", manifest_to_create},
                                         {"manifests_to_apply", manifests_to_apply},
                                         {0}};
    ks_add_functions(L, functions);
}
