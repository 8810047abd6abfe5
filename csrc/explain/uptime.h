/* Whether the pods of a Current object have stayed up, for a wait that asks for more than a moment.
 */
#ifndef KS_EXPLAIN_UPTIME_H
#define KS_EXPLAIN_UPTIME_H

#include "explain/query.h"

typedef struct {
    uint64_t runs;      /* changes when a pod restarts, turns unready or is replaced */
    ks_finding failing; /* a new container whose liveness probe is failing */

    /* What holds it back longest, even if that is over, and for how long at most. */
    const char *reason;
    ks_text message;
    ks_int seconds;     /* absent if time will not mend it */
    ks_int until;       /* absent if only the wait's own clock can tell */
    bool has_restarted; /* a container that is still held has exited before */
} ks_uptime;

static inline bool ks_is_down(const ks_uptime *uptime) {
    return uptime->reason && !ks_has(uptime->seconds);
}

/* A health script speaks for all that a custom resource runs. */
ks_uptime ks_uptime_of(const ks_query *q, bool is_scripted);

ks_uptime ks_uptime_of_pods(const ks_query *q, ks_objects pods);

/* Whether pods were needed and refused, or the ReplicaSets by which a Deployment's are found. */
bool ks_is_refused_way_to(const ks_query *q, const ks_kind *kind);

/* Whether it is or owns a workload whose pods the cluster refuses to list. */
bool ks_has_unseen_pods(const ks_query *q, bool is_scripted);

#endif
