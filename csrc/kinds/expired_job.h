/* What became of a Job that its ttlSecondsAfterFinished has removed. */
#ifndef KS_KINDS_EXPIRED_JOB_H
#define KS_KINDS_EXPIRED_JOB_H

#include "model/object.h"

/* Stands for the Job as the events about its name say it ended. With no events it is complete, and
 * has no uid. NULL if they say that it had not ended. */
const ks_object *ks_expired_job(ks_arena *arena, ks_text namespace, ks_text name,
                                ks_objects events);

#endif
