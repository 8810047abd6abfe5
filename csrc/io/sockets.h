/* The sockets of a pool's connections, idle ones too. libcurl names a connection only by its port.
 */
#ifndef KS_IO_SOCKETS_H
#define KS_IO_SOCKETS_H

#include "base/buffer.h"

/* A zeroed one is empty. Its owner frees `open`. */
typedef struct {
    ks_buffer open; /* an array of struct pollfd */
} ks_sockets;

/* As socket(2), but no program that the host runs inherits it. */
int ks_open_socket(ks_sockets *sockets, int family, int type, int protocol);

int ks_close_socket(ks_sockets *sockets, int descriptor);

/* Whether the peer has sent anything that is still unread, or has hung up. */
bool ks_has_input(ks_sockets *sockets, int local_port);

#endif
