/* Turns an answer that is no success into a failure that says what to do. */
#ifndef KS_API_REFUSAL_H
#define KS_API_REFUSAL_H

#include "decode/input.h"

/* What was asked, and by whom. */
typedef struct {
    ks_text action;
    bool is_apply;
    ks_texts secrets;      /* values in its body */
    ks_text authorization; /* the header's value */
    bool is_anonymous, is_plain_http;
} ks_attempt;

typedef struct {
    const char *code, *absent; /* as in a failure */
    ks_text message, reason, next_page;
} ks_refusal;

/* For a Status, as a watch may end with. */
ks_refusal ks_refusal_of_status(ks_arena *arena, const ks_attempt *attempt, int64_t http_status,
                                ks_api_status status);

/* For any body: a Status in JSON or protobuf, or a proxy's text or page. */
ks_refusal ks_refusal_of_body(ks_input *in, const ks_attempt *attempt, int64_t http_status,
                              ks_text body);

#endif
