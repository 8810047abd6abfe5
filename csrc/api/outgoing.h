/* The objects that are to be created or applied: checked, and in the order to send them in. */
#ifndef KS_API_OUTGOING_H
#define KS_API_OUTGOING_H

#include "decode/input.h"

typedef struct {
    ks_text api_version, kind, namespace, name;
    ks_text json;      /* as ks_write_body gives it */
    ks_texts secrets;  /* a Secret's values, which no message may show */
    ks_int definition; /* the index of the manifest that defines its kind, if that is among them */
} ks_outgoing;

typedef KS_LIST(ks_outgoing) ks_outgoing_list;

/* Both leave malformed JSON as the input's problem, and raise any other through its arena. */

/* Exactly one object, which needs no name. */
ks_outgoing ks_manifest_to_create(ks_input *in, ks_text json);

/* Objects, lists and arrays, one after another. Namespaces and definitions come out first. */
ks_outgoing_list ks_manifests_to_apply(ks_input *in, ks_text json);

#endif
