#include "io/route.h"

#include "base/format.h"
#include "base/integer.h"
#include "io/address.h"

static bool is_number(ks_text text) {
    size_t digits = 0;
    while (digits < text.size && ks_is_digit(text.data[digits])) digits++;
    return digits && digits == text.size;
}

static bool has_same_start(ks_ip a, ks_ip b, int64_t bits) {
    if (a.size == 0 || a.size != b.size) return false;
    for (int64_t bit = 0; bit < bits; bit++) {
        if ((a.bytes[bit / 8] ^ b.bytes[bit / 8]) & 0x80 >> bit % 8) return false;
    }
    return true;
}

static bool is_same_ip(ks_ip a, ks_ip b) { return has_same_start(a, b, 8 * (int64_t)a.size); }

static bool is_loopback(const ks_address *server) {
    if (server->ip.size == 4) return server->ip.bytes[0] == 127;
    return is_same_ip(server->ip, ks_parse_ip(ks_text_of("::1"))) ||
           ks_same_but_for_case(server->host, ks_text_of("localhost"));
}

/* The length counts the bits as the network is written, also for IPv4 within IPv6. */
static bool is_in_network(ks_ip ip, ks_text network, ks_text length) {
    int64_t written = ks_mentions(network, ":") ? 128 : 32;
    int64_t host_bits = written - ks_or(ks_int_parse(length), KS_INT_BOUND);
    return host_bits >= 0 &&
           has_same_start(ip, ks_parse_ip(network), 8 * (int64_t)ip.size - host_bits);
}

/* "example.com" covers itself and what is under it; ".example.com" only what is under it. */
static bool is_in_domain(ks_text host, ks_text domain) {
    if (ks_starts_with(domain, ks_text_of("*."))) domain = ks_after(domain, "*");
    if (domain.size == 0 || host.size < domain.size) return false;
    ks_text end = {host.data + host.size - domain.size, domain.size};
    bool is_whole = *domain.data == '.' || end.data == host.data || end.data[-1] == '.';
    return is_whole && ks_same_but_for_case(end, domain);
}

static bool exempts(ks_text entry, const ks_address *server) {
    if (ks_is(entry, "*")) return true;
    if (is_number(ks_after(entry, "/")))
        return is_in_network(server->ip, ks_before(entry, "/"), ks_after(entry, "/"));
    const char *separator = *entry.data == '[' ? "]:" : ":";
    ks_text port = ks_after(entry, separator);
    if (is_number(port)) {
        if (!ks_same(port, server->port)) return false;
        entry = ks_before(*entry.data == '[' ? ks_after(entry, "[") : entry, separator);
    }
    ks_ip ip = ks_parse_ip(entry);
    return ip.size || server->ip.size ? is_same_ip(ip, server->ip)
                                      : is_in_domain(server->host, entry);
}

/* Commas or spaces are between the entries of NO_PROXY. */
static bool is_exempt(ks_text list, const ks_address *server) {
    for (size_t start = 0, end = 0; start < list.size; start = ++end) {
        while (end < list.size && list.data[end] != ',' && (unsigned char)list.data[end] > ' ')
            end++;
        if (end > start && exempts((ks_text){list.data + start, end - start}, server)) return true;
    }
    return false;
}

static void choose_proxy(ks_arena *arena, const ks_route_settings *settings,
                         const ks_address *server, ks_route *route) {
    ks_text text = settings->proxy_url, default_scheme = {0};
    const char *origin = "proxy-url";
    if (text.size == 0) {
        text = route->is_secure ? settings->https_proxy : settings->http_proxy;
        origin = route->is_secure ? "HTTPS_PROXY" : "HTTP_PROXY";
        default_scheme = ks_text_of("http");
        route->is_local = is_loopback(server);
        if (text.size == 0 || route->is_local || is_exempt(settings->no_proxy, server)) return;
    }
    ks_address proxy = ks_parse_address(arena, text, default_scheme);
    /* Go refuses any other character too. */
    if (proxy.scheme.size == 0 || !ks_has_only(proxy.login, "._~!$&'()*+,;=:%-")) {
        route->problem = ks_format(
            arena, "%s must be an http, https or socks5 URL, with any password percent-encoded",
            origin);
        return;
    }
    /* Go leaves names to a SOCKS proxy, which libcurl calls socks5h. Their default ports differ. */
    route->proxy =
        ks_format(arena, "%t%s://%t%s%t:%t", proxy.scheme, ks_is(proxy.scheme, "socks5") ? "h" : "",
                  proxy.login, proxy.login.data ? "@" : "", proxy.host, proxy.port);
    route->proxy_name = ks_format(arena, "%t://%t (%s)", proxy.scheme, proxy.authority, origin);
}

ks_route ks_find_route(ks_arena *arena, const ks_route_settings *settings) {
    ks_address server = ks_parse_address(arena, settings->server, settings->default_scheme);
    if (!ks_is_among(server.scheme, "http https"))
        return (ks_route){.problem =
                              ks_text_of("the server must be a URL such as https://HOST:PORT")};
    ks_route route = {.is_secure = ks_is(server.scheme, "https")};
    route.name = ks_format(arena, "%t://%t%t", server.scheme, server.authority, server.prefix);
    route.url = route.name;
    choose_proxy(arena, settings, &server, &route);
    if (!route.is_secure || settings->tls_name.size == 0) return route;
    ks_text tls_name = ks_url_host(arena, settings->tls_name);
    if (tls_name.size == 0) route.problem = ks_text_of("tls-server-name must be a host name");
    route.url = ks_format(arena, "https://%t:%t%t", tls_name, server.port, server.prefix);
    route.connect_to = ks_format(arena, "::%t:%t", server.host, server.port);
    route.host = server.authority;
    return route;
}
