/* How requests reach a server. A proxy is chosen by Go's rules, which kubectl follows and libcurl
 * does not. */
#ifndef KS_IO_ROUTE_H
#define KS_IO_ROUTE_H

#include "base/arena.h"

typedef struct {
    ks_text server, default_scheme, tls_name;
    ks_text proxy_url; /* beats the variables below */
    ks_text http_proxy, https_proxy, no_proxy;
} ks_route_settings;

typedef struct {
    ks_text problem;    /* it quotes no URL, since one may have a password */
    ks_text name;       /* for messages: the address without any user or password */
    ks_text url;        /* what goes before every path */
    ks_text proxy;      /* for libcurl */
    ks_text proxy_name; /* for messages: it has no password, and says where it was set */
    ks_text connect_to; /* the real host, when `url` has the TLS server name */
    ks_text host;       /* the Host header, in that case */
    bool is_secure, is_local;
} ks_route;

ks_route ks_find_route(ks_arena *arena, const ks_route_settings *settings);

#endif
