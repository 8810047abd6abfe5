/* The documents in which a server says which kinds it has, aggregated or legacy. */
#ifndef KS_API_DISCOVERY_H
#define KS_API_DISCOVERY_H

#include "decode/input.h"

typedef struct {
    ks_text api_version, kind, plural, singular;
    ks_texts short_names, categories;
    bool is_namespaced, has_status, is_listable;
} ks_served_kind;

typedef struct {
    KS_LIST(ks_served_kind) kinds;
    ks_texts unavailable; /* API versions that the server could not reach */
    ks_texts to_ask;      /* those that have a legacy document each, the preferred ones first */
} ks_discovery;

/* False if it is no such document. What has the wrong type is passed over. `api_version` is the one
 * that a legacy document was asked for. */
bool ks_read_discovery(ks_input *in, ks_text json, ks_text api_version, ks_discovery *found);

#endif
