#include "backends/linux/net/dns_server.h"

#include "engine/base/file.h"

#include <arpa/nameser.h>

typedef union {
    char bytes[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    struct cmsghdr alignment;
} Arrival;

static bool answer_query(void *context, int fd)
{
    const DnsServer *server = context;
    uint8_t message[DNS_MESSAGE_SIZE];
    SocketAddress client;
    Arrival arrival;
    struct iovec content = {message, sizeof message};
    struct msghdr header = {.msg_name = &client,
                            .msg_namelen = sizeof client,
                            .msg_iov = &content,
                            .msg_iovlen = 1,
                            .msg_control = arrival.bytes,
                            .msg_controllen = sizeof arrival.bytes};
    const ssize_t length = recvmsg(fd, &header, 0);
    DnsQuery query;
    if (length > 0 && dns_parse(message, (size_t)length, &query)) {
        const uint32_t address = server->resolve(server->context, &query);
        content.iov_len = dns_reply(message, &query, address);
        /* Handing `arrival` back makes the reply come from the address that was asked. */
        (void)sendmsg(fd, &header, MSG_NOSIGNAL); /* a resolver asks again */
    }
    return true;
}

static bool serve_at(DnsServer *server, const Netns *netns, Gateway *gateway, Endpoint wildcard)
{
    const int family = endpoint_family(&wildcard);
    AUTO_CLOSE int fd = netns_socket(netns, family, SOCK_DGRAM, 0);
    if (fd < 0 || !socket_enable(fd, IPPROTO_IP, IP_FREEBIND)) {
        return false;
    }
    const bool tells_arrival = family == AF_INET
                                   ? socket_enable(fd, IPPROTO_IP, IP_PKTINFO)
                                   : socket_enable(fd, IPPROTO_IPV6, IPV6_V6ONLY) &&
                                         socket_enable(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO);
    if (!tells_arrival || !endpoint_bind(fd, &wildcard)) {
        return false;
    }
    gateway_watch(gateway, fd_take(&fd), answer_query, server);
    return true;
}

bool dns_serve(DnsServer *server, const Netns *netns, Gateway *gateway)
{
    serve_at(server, netns, gateway,
             (Endpoint){in6addr_any, NS_DEFAULTPORT}); /* where the kernel has IPv6 */
    return serve_at(server, netns, gateway, endpoint_v4(INADDR_ANY, NS_DEFAULTPORT));
}
