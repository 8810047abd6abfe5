/* Tells from the first bytes of an input what it is. */
#ifndef KS_DUMP_FORM_H
#define KS_DUMP_FORM_H

#include "base/text.h"

/* Something that people give in place of a dump. */
typedef struct {
    const char *pattern;
    const char *description;
    bool needs_advice; /* on what to give instead, which then follows the description */
    size_t offset;     /* of the pattern */
} ks_other_form;

bool ks_is_protobuf(ks_text head);

/* Whether it is JSON or protobuf, and so can go to a reader as it is. */
bool ks_streams(ks_text head);

/* An archive, or compressed data, which may hold anything; or NULL. */
const ks_other_form *ks_packed_form(ks_text head);

/* That, or anything else that is known not to be a dump; or NULL. */
const ks_other_form *ks_other_form_of(ks_text head);

#endif
