/* What a capture has in place of one of Helm's records. docs/captures.md has the format. */
#ifndef KS_HELM_STAND_IN_H
#define KS_HELM_STAND_IN_H

#include "helm/revision.h"

/* Adds the revision, and the mark of a stand-in, to the record's metadata as a capture has it. */
void ks_make_stand_in(ks_arena *arena, const ks_helm_revision *revision, ks_value *object);

/* Fills a revision from the JSON under the key `revision`. False if that has been damaged. */
bool ks_read_stand_in(ks_input in, ks_text json, ks_helm_revision *revision);

#endif
