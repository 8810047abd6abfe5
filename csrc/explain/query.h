/* What a kind's rules may ask of the graph. Whatever they ask for is noted as a need. */
#ifndef KS_EXPLAIN_QUERY_H
#define KS_EXPLAIN_QUERY_H

#include "graph/graph.h"
#include "graph/needs.h"
#include "rules/context.h"

typedef struct ks_query {
    ks_context *context;
    ks_graph *graph;
    ks_needs *needs;
    const ks_object *subject;
    const struct ks_query *above; /* the query into the subject's owner */
} ks_query;

/* The target's namespace. For a cluster-scoped target it is empty, which means all. */
ks_text ks_namespace_of(const ks_query *q);

/* How far a need that has been noted is met, and whether all for objects are listed or refused. */
ks_coverage ks_coverage_of(const ks_query *q, ks_need need);
bool ks_are_needs_answered(const ks_query *q);

/* Notes a need, and says whether it has been listed: only then does an absence prove anything. */
bool ks_need_listed(const ks_query *q, ks_need need);

/* A need for all objects of a built-in kind in a namespace. */
static inline ks_need ks_need_of(const ks_kind *kind, ks_text namespace) {
    return (ks_need){ks_text_of(kind->name), ks_text_of(kind->api_version), .namespace = namespace};
}

/* Notes that the kinds which the subject owns are needed. */
void ks_need_owned(const ks_query *q);

/* What an object owns, of one kind or with NULL of any but pods. They come in order of name. */
ks_objects ks_children_of(const ks_query *q, const ks_object *owner, const ks_kind *kind);

/* In no order. With `troubled`, those that are known to have no cause are left out. */
ks_objects ks_pods_of(const ks_query *q, const ks_object *owner, bool troubled);

/* The subject's, at any depth. */
ks_objects ks_pods_below(const ks_query *q);

/* An owner's unfinished pods, in no order. A pod that has yet to be sorted is a cohort by itself.
 */
typedef KS_LIST(ks_cohort) ks_cohorts;
ks_cohorts ks_unfinished_cohorts_of(const ks_query *q, const ks_object *owner);

/* Zeroed if it has none. */
ks_pods ks_count_pods(const ks_query *q, const ks_object *owner);

/* The object of the core group that others refer to by this name, or NULL. */
const ks_object *ks_object_named(const ks_query *q, ks_object_name named);

/* Its two halves, for finding.c, which notes the needs of many pods at once. An empty name means
 * every object of the kind. */
const ks_object *ks_named_in_graph(const ks_query *q, ks_object_name named);
void ks_need_named(const ks_query *q, ks_object_name named);

/* What helps to explain a key, pods included, in order of name. A NULL kind is any but events. */
ks_objects ks_objects_under(const ks_query *q, ks_text key, const ks_kind *kind);

/* In order of name. These two are for events whose need has been noted. */
ks_objects ks_events_under(const ks_query *q, ks_text key);
ks_objects ks_events_in_graph(const ks_query *q, const ks_object *subject);

void ks_need_events_of(const ks_query *q, const ks_object *subject);
ks_objects ks_events_of(const ks_query *q, const ks_object *subject);

/* Whether the events that were last needed have been read. */
bool ks_are_events_listed(const ks_query *q);

/* By an event. One list serves for all the pods of a namespace. */
bool ks_was_evicted(const ks_query *q, const ks_object *pod);

#endif
