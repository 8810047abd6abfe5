/* Which setting of a probe its failures point to. */
#ifndef KS_EXPLAIN_PROBE_FIELD_H
#define KS_EXPLAIN_PROBE_FIELD_H

#include "explain/diagnosis.h"

/* For the cause ProbeFailed: sets the field and the hint, unless the program may be at fault. */
void ks_find_probe_field(const ks_query *q, ks_diagnosis *d);

/* Takes that back for a port on which the pods of an older revision are ready. */
void ks_acquit_unchanged_port(ks_diagnosis *d);

#endif
