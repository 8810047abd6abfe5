/* A Job's controller counts any pod that exits 0, even one that was told to stop half way. */
#ifndef KS_KINDS_JOB_STOP_H
#define KS_KINDS_JOB_STOP_H

#include "kinds/kind.h"

/* The newest such pod that a Complete Job has counted. `pods` are those of its pods that exist. */
ks_finding ks_stopped_success(const ks_query *q, const ks_object *job, ks_objects pods);

#endif
