/* The URL of a server or a proxy, and IP addresses, with the meanings that Go gives them. */
#ifndef KS_IO_ADDRESS_H
#define KS_IO_ADDRESS_H

#include "base/arena.h"

typedef struct {
    unsigned char bytes[16];
    size_t size; /* 4, 16, or 0 if it is none */
} ks_ip;

typedef struct {
    ks_text scheme;    /* http, https, socks5 or socks5h; empty if it is no such URL */
    ks_text login;     /* user:password, which no message may show */
    ks_text host;      /* in brackets if it is IPv6 */
    ks_text port;      /* the scheme's own if none was written */
    ks_text authority; /* the host, and the port if one was written */
    ks_text prefix;    /* the path, with no trailing slash */
    ks_ip ip;
} ks_address;

/* ::ffff:1.2.3.4 is 1.2.3.4. */
ks_ip ks_parse_ip(ks_text text);

/* A name or an IP address as a URL writes it, or nothing if it is neither. */
ks_text ks_url_host(ks_arena *arena, ks_text host);

/* Whether it has nothing but letters, digits and these other characters. */
bool ks_has_only(ks_text text, const char *others);

/* Without a `default_scheme`, a bare HOST:PORT is no address. */
ks_address ks_parse_address(ks_arena *arena, ks_text text, ks_text default_scheme);

#endif
