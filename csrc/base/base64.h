/* Base64 with padding, as Kubernetes writes bytes. */
#ifndef KS_BASE_BASE64_H
#define KS_BASE_BASE64_H

#include "base/arena.h"

ks_text ks_to_base64(ks_arena *arena, ks_text bytes);

/* Its `data` is NULL if the text is not base64. Line breaks are ignored. */
ks_text ks_from_base64(ks_arena *arena, ks_text text);

#endif
