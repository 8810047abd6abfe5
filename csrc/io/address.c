#include "io/address.h"

#include "base/format.h"

#include <arpa/inet.h>
#include <curl/curl.h>

ks_ip ks_parse_ip(ks_text text) {
    char string[INET6_ADDRSTRLEN] = "";
    ks_ip ip = {0};
    struct in6_addr v6;
    if (text.size == 0 || text.size >= sizeof string || memchr(text.data, 0, text.size)) return ip;
    memcpy(string, text.data, text.size);
    if (inet_pton(AF_INET6, string, &v6) == 1) {
        ip.size = IN6_IS_ADDR_V4MAPPED(&v6) ? 4 : sizeof v6;
        memcpy(ip.bytes, v6.s6_addr + sizeof v6 - ip.size, ip.size);
    } else if (inet_pton(AF_INET, string, ip.bytes) == 1) {
        ip.size = 4;
    }
    return ip;
}

bool ks_has_only(ks_text text, const char *others) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (!ks_is_alphanumeric(c) && !(c && strchr(others, c))) return false;
    }
    return true;
}

static ks_text without_brackets(ks_text host) {
    bool has_brackets = host.size > 1 && *host.data == '[' && ks_ends_with(host, "]");
    return has_brackets ? (ks_text){host.data + 1, host.size - 2} : host;
}

ks_text ks_url_host(ks_arena *arena, ks_text host) {
    if (ks_has_only(host, "._-")) return host;
    ks_text bare = without_brackets(host);
    return ks_parse_ip(bare).size && ks_mentions(bare, ":") ? ks_format(arena, "[%t]", bare)
                                                            : (ks_text){0};
}

enum { SCHEME, USER, PASSWORD, HOST, ZONE, PORT, PATH, PARTS };

/* Each part is copied to room that was taken before, so that nothing raises while libcurl holds
 * memory. No part is longer than three times the URL, or than an IP address in full. */
static bool split_url(ks_arena *arena, const char *url, ks_text parts[PARTS]) {
    static const CURLUPart ids[PARTS] = {CURLUPART_SCHEME, CURLUPART_USER,   CURLUPART_PASSWORD,
                                         CURLUPART_HOST,   CURLUPART_ZONEID, CURLUPART_PORT,
                                         CURLUPART_PATH};
    size_t longest = 3 * strlen(url) + INET6_ADDRSTRLEN;
    char *room = ks_allocate(arena, PARTS * longest);
    CURLU *handle = ks_allocated(arena, curl_url());
    CURLUcode result =
        curl_url_set(handle, CURLUPART_URL, url, CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS);
    for (size_t i = 0; i < PARTS && !result; i++, room += longest) {
        char *part = NULL;
        if (curl_url_get(handle, ids[i], &part, 0) == CURLUE_OUT_OF_MEMORY)
            result = CURLUE_OUT_OF_MEMORY;
        size_t size = part ? strnlen(part, longest) : 0;
        parts[i] = (ks_text){part ? memcpy(room, part, size) : NULL, size};
        curl_free(part);
    }
    curl_url_cleanup(handle);
    if (result == CURLUE_OUT_OF_MEMORY) ks_allocated(arena, NULL);
    return !result;
}

/* The URL as libcurl must get it, or NULL. Go ends a password at the last @, and libcurl at the
 * first; and libcurl would take the first word of the path for the host in https:///path. */
static const char *for_libcurl(ks_arena *arena, ks_text url) {
    ks_text rest = ks_after(url, "://"), authority = {0}, word;
    for (size_t i = 0; i < url.size; i++) {
        if ((unsigned char)url.data[i] <= ' ' || strchr("?#\x7f", url.data[i])) return NULL;
    }
    ks_next_part(&(ks_text){rest.data, rest.size}, '/', &authority);
    if (authority.size == 0) return NULL;
    const char *at = NULL, *end = url.data + url.size;
    for (size_t i = 0; i < authority.size; i++)
        at = authority.data[i] == '@' ? authority.data + i : at;
    ks_texts words = {0};
    for (rest = ks_text_between(url.data, at ? at + 1 : url.data); ks_next_part(&rest, '@', &word);)
        ks_texts_add(arena, &words, word);
    ks_text login = ks_join(arena, words, "%40"), host = ks_text_between(at ? at : url.data, end);
    return ks_format(arena, "%t%t%t", login, host, (ks_text){"", 1}).data;
}

static ks_text without_empty_steps(ks_arena *arena, ks_text path) {
    ks_text prefix = {0};
    for (ks_text step; ks_next_part(&path, '/', &step);) {
        if (step.size) prefix = ks_format(arena, "%t/%t", prefix, step);
    }
    return prefix;
}

ks_address ks_parse_address(ks_arena *arena, ks_text text, ks_text default_scheme) {
    if (!ks_mentions(text, "://")) {
        bool has_path = without_empty_steps(arena, ks_after(text, "/")).size;
        if (default_scheme.size == 0 || has_path) return (ks_address){0};
        text = ks_format(arena, "%t://%t", default_scheme, text);
    }
    const char *url = for_libcurl(arena, text);
    ks_text parts[PARTS] = {0};
    if (!url || !split_url(arena, url, parts) || parts[ZONE].size ||
        !ks_is_among(parts[SCHEME], "http https socks5 socks5h") ||
        ks_url_host(arena, parts[HOST]).size == 0)
        return (ks_address){0};
    ks_text scheme = parts[SCHEME], host = parts[HOST], port = parts[PORT];
    const char *own_port = ks_is(scheme, "http") ? "80" : ks_is(scheme, "https") ? "443" : "1080";
    return (ks_address){
        .scheme = scheme,
        .login = parts[PASSWORD].data ? ks_format(arena, "%t:%t", parts[USER], parts[PASSWORD])
                                      : parts[USER],
        .host = host,
        .port = ks_either(port, ks_text_of(own_port)),
        .authority = port.size ? ks_format(arena, "%t:%t", host, port) : host,
        .prefix = without_empty_steps(arena, parts[PATH]),
        .ip = ks_parse_ip(without_brackets(host)),
    };
}
