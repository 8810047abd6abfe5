/* URLs and IP addresses, as libcurl and libc read them. */
#include "bind/modules.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <limits.h>

#define SCRATCH_TYPE "kubestatus.UrlScratch"

/* What libcurl has allocated, in a userdata so that a raised error leaks nothing. */
typedef struct {
    CURLU *url;
    char *text;
} scratch;

static void release(scratch *held) {
    curl_url_cleanup(held->url);
    curl_free(held->text);
    *held = (scratch){0};
}

static int close_scratch(lua_State *L) {
    release(luaL_checkudata(L, 1, SCRATCH_TYPE));
    return 0;
}

static int out_of_memory(lua_State *L) { return luaL_error(L, "not enough memory"); }

/* core.parse_url(text) -> {scheme, user?, password?, host, zone?, port?, path} | nothing */
static int parse_url(lua_State *L) {
    static const struct {
        const char *name;
        CURLUPart id;
    } parts[] = {
        {"scheme", CURLUPART_SCHEME}, {"user", CURLUPART_USER},   {"password", CURLUPART_PASSWORD},
        {"host", CURLUPART_HOST},     {"zone", CURLUPART_ZONEID}, {"port", CURLUPART_PORT},
        {"path", CURLUPART_PATH},
    };
    const char *text = luaL_checkstring(L, 1);
    scratch *held = ks_new_userdata(L, SCRATCH_TYPE, sizeof *held);
    if (!(held->url = curl_url())) return out_of_memory(L);
    CURLUcode result =
        curl_url_set(held->url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS);
    if (result == CURLUE_OUT_OF_MEMORY) return out_of_memory(L);
    if (result) return 0;
    lua_createtable(L, 0, KS_COUNT(parts));
    for (size_t i = 0; i < KS_COUNT(parts); i++) {
        curl_free(held->text);
        held->text = NULL;
        result = curl_url_get(held->url, parts[i].id, &held->text, 0);
        if (result == CURLUE_OUT_OF_MEMORY) return out_of_memory(L);
        ks_set_string(L, parts[i].name, held->text);
    }
    release(held);
    return 1;
}

/* core.percent_encode(text) -> text */
static int percent_encode(lua_State *L) {
    ks_text text = ks_check_text(L, 1);
    luaL_argcheck(L, text.size <= INT_MAX, 1, "too long");
    scratch *held = ks_new_userdata(L, SCRATCH_TYPE, sizeof *held);
    if (!(held->text = curl_easy_escape(NULL, text.data, (int)text.size))) return out_of_memory(L);
    lua_pushstring(L, held->text);
    release(held);
    return 1;
}

/* core.parse_ip(text) -> 4 or 16 bytes | nothing. As in Go, ::ffff:1.2.3.4 is 1.2.3.4. */
static int parse_ip(lua_State *L) {
    ks_text given = ks_check_text(L, 1);
    const char *text = given.data;
    if (strlen(text) != given.size) return 0;
    struct in6_addr address;
    char *bytes = (char *)address.s6_addr, *last_four = bytes + sizeof address - 4;
    bool is_v6 = inet_pton(AF_INET6, text, &address) == 1;
    if (is_v6 && !IN6_IS_ADDR_V4MAPPED(&address)) {
        lua_pushlstring(L, bytes, sizeof address);
        return 1;
    }
    if (!is_v6 && inet_pton(AF_INET, text, last_four) != 1) return 0;
    lua_pushlstring(L, last_four, 4);
    return 1;
}

void ks_open_url(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"parse_url", parse_url}, {"percent_encode", percent_encode}, {"parse_ip", parse_ip}, {0}};
    ks_register_type(L, SCRATCH_TYPE, NULL, close_scratch);
    ks_add_functions(L, functions);
}
