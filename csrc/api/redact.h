/* Keeps what a request had in it out of a message: a proxy's error page may repeat the headers,
 * and a webhook may quote the object. */
#ifndef KS_API_REDACT_H
#define KS_API_REDACT_H

#include "base/format.h"

/* The text with [redacted] for the credential of an Authorization header, and for each of the
 * secrets, as it is or with escapes. */
ks_text ks_redact(ks_arena *arena, ks_text text, ks_text authorization, ks_texts secrets);

#endif
