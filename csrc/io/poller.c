#include "io/poller.h"

#ifdef KS_EPOLL

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

bool ks_poller_open(ks_poller *poller) {
    *poller = (ks_poller){.fd = epoll_create1(EPOLL_CLOEXEC)};
    return poller->fd >= 0;
}

void ks_poller_close(ks_poller *poller) {
    if (poller->fd >= 0) close(poller->fd);
    poller->fd = -1;
}

bool ks_poller_watch(ks_poller *poller, int socket, int events) {
    struct epoll_event wanted = {.data.fd = socket};
    if (events & KS_READABLE) wanted.events |= EPOLLIN;
    if (events & KS_WRITABLE) wanted.events |= EPOLLOUT;
    if (epoll_ctl(poller->fd, events ? EPOLL_CTL_MOD : EPOLL_CTL_DEL, socket, &wanted) == 0)
        return true;
    return !events ||
           (errno == ENOENT && epoll_ctl(poller->fd, EPOLL_CTL_ADD, socket, &wanted) == 0);
}

int ks_poller_wait(ks_poller *poller, int milliseconds, ks_ready_socket ready[KS_MOST_READY]) {
    struct epoll_event found[KS_MOST_READY];
    int count = epoll_wait(poller->fd, found, KS_MOST_READY, milliseconds);
    for (int i = 0; i < count; i++) {
        ready[i] = (ks_ready_socket){found[i].data.fd, 0};
        if (found[i].events & (EPOLLIN | EPOLLHUP)) ready[i].events |= KS_READABLE;
        if (found[i].events & EPOLLOUT) ready[i].events |= KS_WRITABLE;
        if (found[i].events & EPOLLERR) ready[i].events |= KS_BROKEN | KS_READABLE;
    }
    return count;
}

#else

#include <poll.h>

static struct pollfd *entries(const ks_poller *poller, size_t *count) {
    *count = poller->sockets.size / sizeof(struct pollfd);
    return (struct pollfd *)(void *)poller->sockets.data;
}

bool ks_poller_open(ks_poller *poller) {
    *poller = (ks_poller){.fd = -1};
    return true;
}

void ks_poller_close(ks_poller *poller) { ks_buffer_free(&poller->sockets); }

bool ks_poller_watch(ks_poller *poller, int socket, int events) {
    size_t count;
    struct pollfd *all = entries(poller, &count), wanted = {.fd = socket};
    for (size_t i = 0; i < count; i++) {
        if (all[i].fd != socket) continue;
        all[i] = all[count - 1];
        poller->sockets.size -= sizeof wanted;
        break;
    }
    if (events & KS_READABLE) wanted.events |= POLLIN;
    if (events & KS_WRITABLE) wanted.events |= POLLOUT;
    return !events || ks_buffer_append(&poller->sockets, (ks_text){(char *)&wanted, sizeof wanted});
}

int ks_poller_wait(ks_poller *poller, int milliseconds, ks_ready_socket ready[KS_MOST_READY]) {
    size_t count;
    struct pollfd *all = entries(poller, &count);
    if (poll(all, count, milliseconds) < 0) return -1;
    int filled = 0;
    for (size_t i = 0; i < count && filled < KS_MOST_READY; i++) {
        int events = 0;
        if (all[i].revents & (POLLIN | POLLHUP)) events |= KS_READABLE;
        if (all[i].revents & POLLOUT) events |= KS_WRITABLE;
        if (all[i].revents & (POLLERR | POLLNVAL)) events |= KS_BROKEN | KS_READABLE;
        if (events) ready[filled++] = (ks_ready_socket){all[i].fd, events};
    }
    return filled;
}

#endif
