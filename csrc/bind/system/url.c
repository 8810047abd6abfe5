/* URLs: where requests go, and the escaping of their parts. */
#include "base/words.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "io/route.h"

/* core.route(settings) -> endpoint | nil, message */
static int find_route(lua_State *L) {
    ks_call call;
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    const ks_route_settings settings = {
        ks_text_field(L, 1, "server"),     ks_text_field(L, 1, "default_scheme"),
        ks_text_field(L, 1, "tls_name"),   ks_text_field(L, 1, "proxy_url"),
        ks_text_field(L, 1, "http_proxy"), ks_text_field(L, 1, "https_proxy"),
        ks_text_field(L, 1, "no_proxy")};
    ks_route route = ks_find_route(&call.arena, &settings);
    if (route.problem.size) {
        lua_pushnil(L);
        return 1 + ks_return_text(L, route.problem);
    }
    lua_newtable(L);
    ks_set_text(L, "name", route.name);
    ks_set_text(L, "url", route.url);
    ks_set_text_even_if_empty(L, "proxy", route.proxy);
    ks_set_text(L, "proxy_name", route.proxy_name);
    ks_set_text(L, "connect_to", route.connect_to);
    ks_set_text(L, "host", route.host);
    ks_set_boolean(L, "is_secure", route.is_secure);
    ks_set_boolean(L, "is_local", route.is_local);
    return 1;
}

/* core.percent_encode(text) -> text */
static int percent_encode(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_push_text(L, ks_percent_encoded(&call.arena, ks_check_text(L, 1)));
    return 1;
}

void ks_open_url(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"route", find_route}, {"percent_encode", percent_encode}, {0}};
    ks_add_functions(L, functions);
}
