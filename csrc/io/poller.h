/* A set of sockets. With epoll it is itself one descriptor that a host's event loop can watch. */
#ifndef KS_IO_POLLER_H
#define KS_IO_POLLER_H

#include "base/buffer.h"

#if defined(__linux__) && !defined(KS_PORTABLE)
#define KS_EPOLL 1
#endif

typedef struct {
    int fd;            /* -1 without epoll */
    ks_buffer sockets; /* without epoll: an array of struct pollfd */
} ks_poller;

enum { KS_READABLE = 1, KS_WRITABLE = 2, KS_BROKEN = 4 };

typedef struct {
    int socket, events;
} ks_ready_socket;

enum { KS_MOST_READY = 64 };

bool ks_poller_open(ks_poller *poller);
void ks_poller_close(ks_poller *poller);

/* No `events` takes the socket out of the set. */
bool ks_poller_watch(ks_poller *poller, int socket, int events);

/* How many of `ready` it filled, or -1 when a signal came. */
int ks_poller_wait(ks_poller *poller, int milliseconds, ks_ready_socket ready[KS_MOST_READY]);

#endif
