/* The newest time in an object, which shows that it was saved no earlier. */
#ifndef KS_MODEL_NEWEST_H
#define KS_MODEL_NEWEST_H

#include "model/object.h"

/* Times after `now` are of what is yet to come, or of a wrong clock, and do not count. */
ks_int ks_newest_time(const ks_object *object, int64_t now);

#endif
