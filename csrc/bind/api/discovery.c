/* core.discovery. */
#include "api/discovery.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "bind/record.h"

static void set_texts(lua_State *L, const char *key, ks_texts texts) {
    ks_push_texts(L, texts);
    lua_setfield(L, -2, key);
}

static void push_kind(ks_call *call, const ks_served_kind *served) {
    lua_State *L = call->L;
    ks_texts other_names = {0};
    ks_texts_add(&call->arena, &other_names, served->singular);
    KS_EACH(ks_text, name, served->short_names) ks_texts_add(&call->arena, &other_names, *name);
    lua_createtable(L, 0, 9);
    ks_set_text_even_if_empty(L, "api_version", served->api_version);
    ks_set_text(L, "kind", served->kind);
    ks_set_text(L, "plural", served->plural);
    ks_set_text(L, "singular", served->singular);
    set_texts(L, "other_names", other_names);
    set_texts(L, "categories", served->categories);
    ks_set_boolean(L, "namespaced", served->is_namespaced);
    ks_set_boolean(L, "has_status", served->has_status);
    ks_set_boolean(L, "is_listable", served->is_listable);
}

/* core.discovery(json, api_version?) -> {kinds, unavailable, to_ask} | nothing */
static int discovery(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_SUMMARY);
    ks_discovery found;
    if (!ks_read_discovery(&call.input, ks_check_text(L, 1), ks_to_text(L, 2), &found)) return 0;
    lua_createtable(L, 0, 3);
    set_texts(L, "unavailable", found.unavailable);
    set_texts(L, "to_ask", found.to_ask);
    lua_createtable(L, (int)found.kinds.count, 0);
    for (size_t i = 0; i < found.kinds.count; i++) {
        push_kind(&call, &found.kinds.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "kinds");
    return 1;
}

void ks_open_discovery(lua_State *L) {
    ks_add_functions(L, (const luaL_Reg[]){{"discovery", discovery}, {0}});
}
