/* Turns what libcurl reports into a failure that says what to do. */
#ifndef KS_IO_TRANSPORT_ERROR_H
#define KS_IO_TRANSPORT_ERROR_H

#include "base/arena.h"
#include "base/integer.h"

#define KS_CHECK_PROXY "check the proxy's address, user and password"

typedef struct {
    int64_t code; /* a CURLcode */
    ks_text message, os_error;
    int64_t proxy_status; /* its answer to CONNECT */
    bool lacked_descriptor, is_write;
} ks_outcome;

typedef struct {
    const char *code; /* as in a failure */
    ks_text message;
    bool is_reset; /* the connection went away, as opposed to never being made */
} ks_transport_error;

/* `place` names the server, and `received` is the bytes of the body if its head has come. */
ks_transport_error ks_transport_error_of(ks_arena *arena, const ks_outcome *outcome, ks_text place,
                                         ks_int received);

#endif
