#include "backends/common/gateway/child/dns_server.h"

#include <sys/socket.h>

enum { ARRIVAL_SIZE = 64 }; /* for the packet information of either family */

typedef union {
    char bytes[ARRIVAL_SIZE];
    struct cmsghdr alignment;
} Arrival;

static uint32_t resolve(const DnsResolver *resolver, DnsQuery *query)
{
    const int64_t answer = query->code == DNS_OK ? resolver->resolve(resolver->context, query->name,
                                                                     query->wants_address)
                                                 : 0;
    query->code = answer < 0 ? (DnsCode)-answer : query->code;
    return answer < 0 ? 0 : (uint32_t)answer;
}

bool dns_answer(void *resolver, int fd)
{
    uint8_t message[DNS_MESSAGE_SIZE];
    struct sockaddr_storage client;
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
        const uint32_t address = resolve(resolver, &query);
        content.iov_len = dns_reply(message, &query, address);
        /* Handing `arrival` back makes the reply come from the address that was asked. */
        (void)sendmsg(fd, &header, MSG_NOSIGNAL); /* a resolver asks again */
    }
    return true;
}
