/* Requests to the API server, and what their failures mean. */
#include "api/refusal.h"
#include "api/request.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "bind/table.h"
#include "io/transport_error.h"

static int return_request(lua_State *L, const char *verb, ks_api_request request) {
    lua_createtable(L, 0, 12);
    ks_set_string(L, "verb", verb);
    ks_set_text(L, "action", request.action);
    ks_set_text(L, "method", request.method);
    ks_set_text(L, "path", request.path);
    ks_set_text(L, "content_type", request.content_type);
    ks_set_text(L, "accept", request.accept);
    ks_set_string(L, "subresource", request.subresource);
    return 1;
}

/* core.request(verb, resource, namespace?, name?) -> request */
static int request(lua_State *L) {
    enum { VERB = 1, RESOURCE, NAMESPACE, NAME };
    ks_verb verb = (ks_verb)luaL_checkoption(L, VERB, NULL, ks_verb_names);
    luaL_checktype(L, RESOURCE, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, NAME);
    ks_resource resource = {
        ks_text_field(L, RESOURCE, "group"), ks_text_field(L, RESOURCE, "version"),
        ks_text_field(L, RESOURCE, "plural"), ks_boolean_field(L, RESOURCE, "namespaced")};
    ks_text namespace = ks_to_text(L, NAMESPACE), name = ks_to_text(L, NAME);
    return_request(L, ks_verb_names[verb],
                   ks_request_for(&call.arena, verb, resource, namespace, name));
    ks_set_text(L, "namespace", namespace);
    ks_set_text(L, "name", name);
    lua_pushvalue(L, RESOURCE);
    lua_setfield(L, -2, "resource");
    return 1;
}

/* core.own_request(options) -> request */
static int own_request(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_api_request given = {.method = ks_text_field(L, 1, "method"),
                            .path = ks_text_field(L, 1, "path"),
                            .content_type = ks_text_field(L, 1, "content_type"),
                            .accept = ks_text_field(L, 1, "accept")};
    return return_request(L, "request", ks_own_request(&call.arena, given));
}

/* Of the value on top, which becomes a string if it is a fraction. */
static ks_text parameter_text(ks_call *call) {
    lua_State *L = call->L;
    if (lua_isboolean(L, -1)) return ks_text_of(lua_toboolean(L, -1) ? "true" : "false");
    ks_int whole = ks_to_int(L, -1);
    if (ks_has(whole)) return ks_format(&call->arena, "%d", ks_or(whole, 0));
    return ks_copy_text(&call->arena, ks_check_text(L, -1));
}

/* core.query_string(parameters) -> text */
static int query_string(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_map parameters = {0};
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
        ks_pair one = {ks_to_text(L, -2), parameter_text(&call)};
        *(ks_pair *)KS_ADD(&call.arena, parameters) = one;
    }
    ks_push_text(L, ks_query_string(&call.arena, parameters));
    return 1;
}

/* core.transport_error(outcome, place, received?) -> code, message, is_reset */
static int transport_error(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 3);
    ks_outcome outcome = {ks_or(ks_int_field(L, 1, "code"), 0),
                          ks_text_field(L, 1, "message"),
                          ks_text_field(L, 1, "os_error"),
                          ks_or(ks_int_field(L, 1, "proxy_status"), 0),
                          ks_boolean_field(L, 1, "lacked_descriptor"),
                          ks_boolean_field(L, 1, "is_write")};
    ks_transport_error error =
        ks_transport_error_of(&call.arena, &outcome, ks_check_text(L, 2), ks_to_int(L, 3));
    lua_pushstring(L, error.code);
    ks_push_text(L, error.message);
    lua_pushboolean(L, error.is_reset);
    return 3;
}

static int return_refusal(lua_State *L, ks_refusal refusal, int64_t http_status) {
    lua_pushstring(L, refusal.code);
    ks_push_text(L, refusal.message);
    lua_createtable(L, 0, 6);
    ks_set_int(L, "http_status", ks_int_of(http_status));
    ks_set_text(L, "reason", refusal.reason);
    ks_set_text(L, "next_page", refusal.next_page);
    ks_set_string(L, "absent", refusal.absent);
    return 3;
}

/* core.status_error(action, http_status, status) -> code, message, details */
static int status_error(lua_State *L) {
    luaL_checktype(L, 3, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 3);
    ks_attempt attempt = {.action = ks_check_text(L, 1)};
    int64_t http_status = ks_or(ks_to_int(L, 2), 0);
    ks_api_status status = {.message = ks_text_field(L, 3, "message"),
                            .reason = ks_text_field(L, 3, "reason"),
                            .meta.next_page = ks_text_field(L, 3, "next_page"),
                            .details.name = ks_text_field(L, 3, "name")};
    return return_refusal(L, ks_refusal_of_status(&call.arena, &attempt, http_status, status),
                          http_status);
}

/* The texts live as long as the request holds its manifest. */
static ks_texts secrets_of(ks_call *call, int request_index) {
    lua_State *L = call->L;
    ks_texts secrets = {0};
    lua_getfield(L, request_index, "manifest");
    if (!lua_istable(L, -1)) return secrets;
    lua_getfield(L, -1, "secrets");
    for (int i = 1, count = ks_array_length(L, lua_gettop(L)); i <= count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, i);
        ks_texts_add(&call->arena, &secrets, ks_to_text(L, -1));
    }
    return secrets;
}

/* core.http_error(request, head, body, identity, endpoint) -> code, message, details */
static int http_error(lua_State *L) {
    enum { REQUEST = 1, HEAD, BODY, IDENTITY, ENDPOINT };
    ks_call call;
    ks_begin_call(&call, L, ENDPOINT, KS_READ_EVERYTHING);
    ks_attempt attempt = {.action = ks_text_field(L, REQUEST, "action"),
                          .is_apply = ks_is(ks_text_field(L, REQUEST, "verb"), "apply"),
                          .secrets = secrets_of(&call, REQUEST),
                          .authorization = ks_text_field(L, IDENTITY, "authorization"),
                          .is_plain_http = !ks_boolean_field(L, ENDPOINT, "is_secure")};
    attempt.is_anonymous =
        !attempt.authorization.data && !ks_boolean_field(L, IDENTITY, "certificate");
    int64_t http_status = ks_or(ks_int_field(L, HEAD, "status"), 0);
    ks_text body = ks_check_text(L, BODY);
    int results = return_refusal(L, ks_refusal_of_body(&call.input, &attempt, http_status, body),
                                 http_status);
    ks_set_int(L, "retry_after", ks_int_field(L, HEAD, "retry_after"));
    return results;
}

void ks_open_requests(lua_State *L) {
    static const luaL_Reg functions[] = {{"request", request},
                                         {"own_request", own_request},
                                         {"query_string", query_string},
                                         {"transport_error", transport_error},
                                         {"status_error", status_error},
                                         {"http_error", http_error},
                                         {0}};
    ks_add_functions(L, functions);
}
