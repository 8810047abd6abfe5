/* A Job as a task: the conditions that Korifi writes to its TaskWorkload. */
#ifndef KS_COMPAT_TASK_H
#define KS_COMPAT_TASK_H

#include "model/object.h"
#include "rules/context.h"

typedef struct {
    ks_condition conditions[4];
    size_t count;
    ks_text problem;
} ks_task;

ks_task ks_task_of(ks_context *context, const ks_object *job, ks_objects pods, ks_text container,
                   bool as_korifi);

#endif
