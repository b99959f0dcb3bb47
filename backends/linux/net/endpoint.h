/* An IP address and a port, in one form for both families. */
#pragma once

#include "backends/common/gateway/sockets.h"

typedef struct {
    Ip address;
    int port;
} Endpoint;

/* `address` is in the host's byte order, here and below. */
Endpoint endpoint_v4(uint32_t address, int port);
Endpoint endpoint_loopback(int family, int port);

/* False for anything but an IP address. */
bool endpoint_from_socket(const SocketAddress *address, size_t length, Endpoint *endpoint);
bool endpoint_parse(const char *address, int port, Endpoint *endpoint);

void endpoint_format(const Endpoint *endpoint, char text[INET6_ADDRSTRLEN]); /* without the port */

int endpoint_family(const Endpoint *endpoint);
uint32_t endpoint_v4_address(const Endpoint *endpoint); /* 0 for an IPv6 one */
bool endpoint_equal(const Endpoint *left, const Endpoint *right);
bool endpoint_is_wildcard(const Endpoint *endpoint);
bool endpoint_is_loopback(const Endpoint *endpoint);

/* As bind and connect. A connection that is still being made counts as made. */
bool endpoint_bind(int fd, const Endpoint *endpoint);
bool endpoint_connect(int fd, const Endpoint *endpoint);

/* Turns on a socket's option. */
bool socket_enable(int fd, int level, int option);
