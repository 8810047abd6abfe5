/* Whether a live object runs the image that its manifest names. */
#ifndef KS_RULES_IMAGE_H
#define KS_RULES_IMAGE_H

#include "base/text.h"

/* A webhook may have moved it to a mirror, or pinned its tag to a digest. */
bool ks_is_same_image(ks_text wanted, ks_text live);

#endif
