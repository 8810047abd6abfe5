/* How many seconds a wait allows for what the cluster is about to do. The only others are for a
 * new container, in explain/uptime.c. */
#ifndef KS_WAIT_DELAYS_H
#define KS_WAIT_DELAYS_H

enum {
    /* A custom resource with no status yet looks Current only because no controller has seen it. */
    KS_FIRST_STATUS_DELAY = 10,
    /* After a rollback, a missed deadline briefly outlives the ReplicaSet that it was about. */
    KS_STALE_FAILURE_DELAY = 1,
    /* A controller takes a moment to replace what has gone, and the rest must not pass for all. */
    KS_REPLACEMENT_DELAY = 1,
    /* A looping container has no cause while it runs. If it crashes again by then, it is one loop.
     */
    KS_NEXT_CRASH_DELAY = 60,
};

#endif
