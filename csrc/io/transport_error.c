#include "io/transport_error.h"

#include "base/format.h"

#include <curl/curl.h>

#define AGAIN "try again"

typedef struct {
    int64_t code; /* a CURLcode */
    const char *what, *advice;
    bool is_of_config, is_reset;
} description;

static const description descriptions[] = {
    {CURLE_UNSUPPORTED_PROTOCOL, "%t does not answer in HTTP", .advice = "check its address"},
    {CURLE_COULDNT_RESOLVE_PROXY, "cannot find the proxy for %t", .advice = KS_CHECK_PROXY},
    {CURLE_COULDNT_RESOLVE_HOST, "cannot find the host of %t",
     .advice = "check the server's address and this machine's DNS"},
    {CURLE_COULDNT_CONNECT, "cannot connect to %t",
     .advice = "check that it is up and its address is right"},
    {CURLE_PARTIAL_FILE, "the answer from %t was cut off", .advice = AGAIN},
    {CURLE_OPERATION_TIMEDOUT, "cannot connect to %t in time",
     .advice = "check the network and any firewall"},
    {CURLE_SSL_CONNECT_ERROR, "the TLS handshake with %t failed",
     .advice = "check that it serves HTTPS on that port"},
    {CURLE_GOT_NOTHING, "%t closed the connection without an answer", AGAIN, .is_reset = true},
    {CURLE_SEND_ERROR, "the connection to %t broke", AGAIN, .is_reset = true},
    {CURLE_RECV_ERROR, "the connection to %t broke and the answer was cut off", AGAIN,
     .is_reset = true},
    {CURLE_SSL_CERTPROBLEM, "cannot use the client certificate for %t",
     "check that its key matches it and has no pass phrase", .is_of_config = true},
    {CURLE_PEER_FAILED_VERIFICATION, "cannot verify the TLS certificate of %t",
     .advice = "check the certificate authority (CA) and the server name in the configuration"},
    {CURLE_BAD_CONTENT_ENCODING, "the compressed answer from %t is corrupt", .advice = AGAIN},
    {CURLE_SSL_CACERT_BADFILE, "cannot use the certificate authority (CA) for %t",
     "check that it is PEM", .is_of_config = true},
    {CURLE_PROXY, "cannot reach %t", .advice = KS_CHECK_PROXY},
};
static const description no_descriptor = {
    .what = "cannot connect to %t",
    .advice = "raise the limit (ulimit -n), or lower max_connections"};
static const description unknown = {.what = "the request to %t failed",
                                    .advice = "check the network"};

static int64_t true_code(const ks_outcome *outcome) {
    /* Later versions call a key that they cannot use a bad argument. */
    if (outcome->code == CURLE_BAD_FUNCTION_ARGUMENT &&
        ks_mentions(outcome->message, "private key"))
        return CURLE_SSL_CERTPROBLEM;
    /* A proxy's refusal has the code of a broken connection, or from 8.20 of a refused one. */
    bool has_hung_up =
        outcome->code == CURLE_RECV_ERROR && ks_mentions(outcome->message, "CONNECT");
    return outcome->proxy_status >= 300 || has_hung_up ? CURLE_PROXY : outcome->code;
}

static const description *description_of(const ks_outcome *outcome) {
    if (outcome->lacked_descriptor) return &no_descriptor;
    int64_t code = true_code(outcome);
    for (size_t i = 0; i < KS_COUNT(descriptions); i++) {
        if (descriptions[i].code == code) return &descriptions[i];
    }
    return &unknown;
}

ks_transport_error ks_transport_error_of(ks_arena *arena, const ks_outcome *outcome, ks_text place,
                                         ks_int received) {
    const description *known = description_of(outcome);
    ks_text detail = outcome->message, what = ks_format(arena, known->what, place);
    if (known->code == CURLE_COULDNT_CONNECT) detail = ks_either(outcome->os_error, detail);
    if (outcome->lacked_descriptor) detail = ks_text_of("out of file descriptors");
    if (ks_has(received)) what = ks_format(arena, "%t at byte %d", what, ks_or(received, 0));
    bool may_have_worked = outcome->is_write && strcmp(known->advice, AGAIN) == 0;
    const char *advice = may_have_worked ? "the request may have taken effect; " AGAIN
                                           " if it has not"
                                         : known->advice;
    return (ks_transport_error){known->is_of_config ? "config" : "transport",
                                ks_format(arena, "%t: %t; %s", what, detail, advice),
                                known->is_reset};
}
