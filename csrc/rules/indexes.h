/* The completion indexes of an Indexed Job. */
#ifndef KS_RULES_INDEXES_H
#define KS_RULES_INDEXES_H

#include "model/object.h"

/* As Kubernetes writes them, such as "1,3-5". Empty for any other kind. */
ks_text ks_failed_indexes(const ks_object *object);

/* Absent for a pod of any other Job. */
ks_int ks_completion_index(const ks_object *pod);

/* The pods that can be why the Job failed. An index that succeeded on a later try is not. */
ks_objects ks_pods_of_failed_indexes(ks_arena *arena, const ks_object *job, ks_objects pods);

#endif
