/* What something unfinished is waiting on, when nothing is wrong with it. */
#ifndef KS_EXPLAIN_AWAITED_H
#define KS_EXPLAIN_AWAITED_H

#include "explain/query.h"
#include "rules/status.h"

typedef struct {
    ks_text what; /* it follows "waiting on"; empty if nothing is awaited */
    ks_int since;
    const ks_object *pod;
    ks_text container; /* if that is one that runs, so its log may say why */
    const char *hint;
    bool is_init; /* it holds up the pod's other containers */
} ks_awaited;

/* The step that a pod has come to, down to the container or the image. */
ks_awaited ks_awaited_in_pod(const ks_query *q, const ks_object *pod);

/* For an object below which nothing more is known. */
ks_awaited ks_awaited_in(const ks_query *q, const ks_object *object, const ks_verdict *verdict);

#endif
