/* Object and list arguments to model, whichever form they come in. */
#ifndef KS_BIND_ARGUMENTS_H
#define KS_BIND_ARGUMENTS_H

#include "base/format.h"
#include "bind/call.h"
#include "model/kind.h"

/* A table, JSON text or a record's model. `kind` is a built-in kind that it must be and whose
 * fields must be sound, or NULL to leave such checks to the rules. */
const ks_object *ks_object_argument(ks_call *call, int index, const ks_kind *kind);

/* The same for any kind, but it gives NULL where that would raise. */
const ks_object *ks_optional_object(ks_call *call, int index);

/* An array of objects, a table with `items`, or the JSON text of either. */
ks_objects ks_list_argument(ks_call *call, int index, const ks_kind *kind);

/* An array of strings, which keeps them, or nil for none. */
ks_texts ks_texts_argument(ks_call *call, int index);

#endif
