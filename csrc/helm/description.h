/* What may be shown of Helm's description of a revision. It quotes the server's refusals, and so
 * the values of this revision and the last, in any form. Nothing is copied from it but phrases that
 * are listed here, the release's own objects, and paths that are made of its manifests' keys. */
#ifndef KS_HELM_DESCRIPTION_H
#define KS_HELM_DESCRIPTION_H

#include "helm/contents.h"

/* Gives a revision that has its status all that the description says of it. */
void ks_summarise_description(ks_input in, ks_text description, ks_rendered_list manifests,
                              ks_helm_revision *revision);

#endif
