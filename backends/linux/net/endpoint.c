#include "backends/linux/net/endpoint.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stddef.h>

Endpoint endpoint_v4(uint32_t address, int port)
{
    return (Endpoint){ip_from_ipv4((struct in_addr){htonl(address)}), port};
}

Endpoint endpoint_loopback(int family, int port)
{
    return family == AF_INET ? endpoint_v4(INADDR_LOOPBACK, port)
                             : (Endpoint){in6addr_loopback, port};
}

bool endpoint_from_socket(const SocketAddress *address, size_t length, Endpoint *endpoint)
{
    if (length >= sizeof address->v4 && address->any.sa_family == AF_INET) {
        *endpoint = endpoint_v4(ntohl(address->v4.sin_addr.s_addr), ntohs(address->v4.sin_port));
        return true;
    }
    if (length >= offsetof(struct sockaddr_in6, sin6_scope_id) &&
        address->any.sa_family == AF_INET6) {
        *endpoint = (Endpoint){address->v6.sin6_addr, ntohs(address->v6.sin6_port)};
        return true;
    }
    return false;
}

bool endpoint_parse(const char *address, int port, Endpoint *endpoint)
{
    *endpoint = endpoint_v4(0, port);
    return inet_pton(AF_INET, address, &endpoint->address.s6_addr32[3]) == 1 ||
           inet_pton(AF_INET6, address, &endpoint->address) == 1;
}

void endpoint_format(const Endpoint *endpoint, char text[INET6_ADDRSTRLEN])
{
    const int family = endpoint_family(endpoint);
    const uint32_t *start = &endpoint->address.s6_addr32[family == AF_INET ? 3 : 0];
    (void)inet_ntop(family, start, text, INET6_ADDRSTRLEN); /* any address fits */
}

int endpoint_family(const Endpoint *endpoint)
{
    return IN6_IS_ADDR_V4MAPPED(&endpoint->address) ? AF_INET : AF_INET6;
}

uint32_t endpoint_v4_address(const Endpoint *endpoint)
{
    return endpoint_family(endpoint) == AF_INET ? ntohl(endpoint->address.s6_addr32[3]) : 0;
}

bool endpoint_equal(const Endpoint *left, const Endpoint *right)
{
    return left->port == right->port && IN6_ARE_ADDR_EQUAL(&left->address, &right->address);
}

bool endpoint_is_wildcard(const Endpoint *endpoint)
{
    return endpoint_family(endpoint) == AF_INET ? endpoint_v4_address(endpoint) == INADDR_ANY
                                                : IN6_IS_ADDR_UNSPECIFIED(&endpoint->address);
}

bool endpoint_is_loopback(const Endpoint *endpoint)
{
    return endpoint_v4_address(endpoint) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ||
           IN6_IS_ADDR_LOOPBACK(&endpoint->address);
}

bool endpoint_bind(int fd, const Endpoint *endpoint)
{
    SocketAddress address;
    const socklen_t length = socket_address(&endpoint->address, endpoint->port, &address);
    return bind(fd, &address.any, length) == 0;
}

bool endpoint_connect(int fd, const Endpoint *endpoint)
{
    SocketAddress address;
    const socklen_t length = socket_address(&endpoint->address, endpoint->port, &address);
    return connect(fd, &address.any, length) == 0 || errno == EINPROGRESS;
}

bool socket_enable(int fd, int level, int option)
{
    return setsockopt(fd, level, option, &(int){1}, sizeof(int)) == 0;
}
