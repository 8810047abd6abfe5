#include "io/sockets.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static struct pollfd *entries(const ks_sockets *sockets, size_t *count) {
    *count = sockets->open.size / sizeof(struct pollfd);
    return (struct pollfd *)(void *)sockets->open.data;
}

int ks_open_socket(ks_sockets *sockets, int family, int type, int protocol) {
#ifdef SOCK_CLOEXEC
    int opened = socket(family, type | SOCK_CLOEXEC, protocol);
#else
    int opened = socket(family, type, protocol);
    if (opened >= 0) fcntl(opened, F_SETFD, FD_CLOEXEC);
#endif
    struct pollfd entry = {.fd = opened, .events = POLLIN};
    if (opened < 0 || ks_buffer_append(&sockets->open, (ks_text){(char *)&entry, sizeof entry}))
        return opened;
    close(opened);
    return -1;
}

int ks_close_socket(ks_sockets *sockets, int descriptor) {
    size_t count;
    struct pollfd *all = entries(sockets, &count);
    for (size_t i = 0; i < count; i++) {
        if (all[i].fd != descriptor) continue;
        all[i] = all[count - 1];
        sockets->open.size -= sizeof *all;
        break;
    }
    return close(descriptor);
}

static int local_port_of(int descriptor) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v6 = {0}};
    socklen_t size = sizeof address;
    if (getsockname(descriptor, &address.any, &size) != 0) return -1;
    return ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
}

bool ks_has_input(ks_sockets *sockets, int local_port) {
    size_t count;
    struct pollfd *all = entries(sockets, &count);
    if (poll(all, (nfds_t)count, 0) <= 0) return false;
    for (size_t i = 0; i < count; i++) {
        if (all[i].revents && local_port_of(all[i].fd) == local_port) return true;
    }
    return false;
}
