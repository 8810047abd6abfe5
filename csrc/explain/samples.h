/* A cluster has thousands of Nodes or volumes, but few sorts of them. A rule that weighs them all
 * for one pod or claim gets the same answer from samples, which the graph keeps for the next. */
#ifndef KS_EXPLAIN_SAMPLES_H
#define KS_EXPLAIN_SAMPLES_H

#include "explain/query.h"

/* What a rule reads of an object. */
typedef struct {
    void (*add_fields)(ks_arena *arena, const ks_object *object, ks_texts *fields);
    ks_texts label_keys;
    bool has_name; /* so no two are alike */
} ks_aspect;

/* Of the objects under a key that are alike in an aspect, the first and the last, since a rule may
 * prefer either. They come in order of name, and are the graph's until this is next called. All
 * aspects of one key must add the same fields. */
ks_objects ks_samples_under(const ks_query *q, ks_text key, ks_aspect aspect);

#endif
