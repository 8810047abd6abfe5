/* What Helm packs into a record: JSON in gzip in base64, and within that, manifests in YAML. Each
 * function returns why it cannot be read, if so. */
#ifndef KS_HELM_CONTENTS_H
#define KS_HELM_CONTENTS_H

#include "helm/revision.h"

/* Replaces the value of data.release with its JSON. A Secret has a second layer of base64. */
ks_text ks_unpack_release(const ks_helm_reader *reader, ks_text *bytes, bool is_of_secret);

typedef struct {
    ks_text json;
    ks_manifest_fields fields;
} ks_rendered;

typedef KS_LIST(ks_rendered) ks_rendered_list;

/* Adds each object of the manifests, and the items of their lists. */
ks_text ks_read_rendered(const ks_helm_reader *reader, ks_text manifests, ks_rendered_list *all);

#endif
