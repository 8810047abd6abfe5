/* Object and list arguments to model, whichever form they come in. Each function returns why the
 * argument cannot be used, or nothing when it can. */
#ifndef KS_BIND_ARGUMENTS_H
#define KS_BIND_ARGUMENTS_H

#include "bind/call.h"
#include "model/kind.h"

/* A table, JSON text or a record's model. `kind` is a built-in kind that it must be and whose
 * fields must be sound, or NULL to leave such checks to the rules. */
ks_text ks_object_argument(ks_call *call, int index, const ks_kind *kind, const ks_object **object);

/* An array of objects, a table with `items`, or the JSON text of either. */
ks_text ks_list_argument(ks_call *call, int index, const ks_kind *kind, ks_objects *objects);

#endif
