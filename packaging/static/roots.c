/* Where the common distributions keep their CA roots. The linker's --wrap sends the call here. */
#include <stddef.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
const char *__wrap_ks_system_roots(void) {
    static const char *const places[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Alpine, Arch */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora, Red Hat, Amazon */
        "/etc/pki/tls/certs/ca-bundle.crt",                  /* older ones of those, Photon */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",                                 /* LibreSSL's */
        NULL,
    };
    const char *const *place = places;
    while (*place && access(*place, R_OK) != 0) place++;
    return *place;
}
