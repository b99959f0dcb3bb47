/* Non-blocking stream sockets that never raise SIGPIPE. Failures leave errno set. */
#pragma once

#include "engine/config/address.h"

#include <sys/socket.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} SocketAddress;

/* Fills in `address`, and returns its length. */
socklen_t socket_address(const Ip *ip, int port, SocketAddress *address);

/* Makes it non-blocking, closed on exec, and prompt with small writes. */
bool socket_prepare(int fd) MUST_CHECK;

/* Starts to connect, and returns the socket or -1. Once it is writable, socket_failure tells. */
int socket_dial(const Ip *ip, int port);
int socket_failure(int fd);

/* Listens on a free port of 127.0.0.1, and returns the socket or -1. */
int socket_listen(int *port);

/* Returns a prepared socket, or -1. */
int socket_accept(int listener);

/* False for anything but an IP address. Accepts NULL. */
bool socket_address_ip(const struct sockaddr *address, Ip *ip) MUST_CHECK;

ssize_t socket_send(int fd, const void *bytes, size_t length);

/* Chooses whether the peer sees a failure or an end when it is closed. Accepts -1. */
void socket_reset_on_close(int fd, bool reset);

/* Closes it so that the peer sees a failure. */
void socket_abort(int fd);

/* True when errno says only "not now". */
bool socket_would_block(void);
