/* The connections of one client, and the transfers that run on them. Only ks_pool_wait blocks.
 * A transfer that starts opens the pool, if it is closed or comes from before a fork. */
#ifndef KS_IO_POOL_H
#define KS_IO_POOL_H

#include "io/poller.h"
#include "io/transfer.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct ks_pool {
    CURLM *multi;
    ks_poller poller;
    ks_sockets sockets;
    pid_t creator;
    long most_connections; /* beyond which transfers wait their turn */
    double timer;          /* on the monotonic clock; 0 when libcurl wants no call */
    ks_transfer *running;
    uint64_t bytes_received;
    bool had_activity; /* since its owner last looked, so some transfer may have progressed */
} ks_pool;

/* Also starts libcurl, so it comes before any transfer is prepared. */
void ks_pool_init(ks_pool *pool, long most_connections);

/* Repeatable. Transfers that still run end as aborted. */
void ks_pool_close(ks_pool *pool);

/* False when memory or descriptors run out. */
bool ks_pool_start(ks_pool *pool, ks_transfer *transfer);

/* Ends a running transfer with this result, and takes it out of its pool. */
void ks_pool_finish(ks_transfer *transfer, CURLcode result);

/* Does a bounded amount of what can be done now. Returns the seconds until the pool needs another
 * step even if no socket is ready, or a negative number if it does not. */
double ks_pool_step(ks_pool *pool);

/* Sleeps until a socket is ready or a signal comes. */
void ks_pool_wait(ks_pool *pool, double seconds);

#endif
