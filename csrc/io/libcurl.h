/* The libcurl that is loaded, which need not be the one whose headers the module was built with. */
#ifndef KS_IO_LIBCURL_H
#define KS_IO_LIBCURL_H

#include <stdbool.h>

typedef struct {
    const char *version;
    const char *tls; /* such as "OpenSSL/3.0.11"; NULL if it has no TLS */
    bool takes_ca;   /* from memory */
} ks_libcurl;

/* Repeatable, from any thread. */
void ks_libcurl_start(void);

ks_libcurl ks_libcurl_in_use(void);

/* The system's file of roots, or NULL for libcurl's own. The static executable links its own
 * version, since its libcurl was built for no one system. */
const char *ks_system_roots(void);

#endif
