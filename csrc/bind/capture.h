/* A capture's own items as Lua values. */
#ifndef KS_BIND_CAPTURE_H
#define KS_BIND_CAPTURE_H

#include "bind/call.h"

/* Raises unless the item is sound, and of a version that is known. */
void ks_push_capture_item(ks_call *call, ks_text kind, ks_text json);

#endif
