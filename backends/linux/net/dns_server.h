/* The name server in the namespace. It answers at every address, whatever resolv.conf names. */
#pragma once

#include "backends/common/gateway/gateway.h"
#include "backends/linux/net/dns_wire.h"
#include "backends/linux/net/netns.h"

typedef struct {
    uint32_t (*resolve)(void *context, DnsQuery *query); /* it may change the query's code */
    void *context;
} DnsServer;

/* Borrows `server`. Fails with errno set. */
bool dns_serve(DnsServer *server, const Netns *netns, Gateway *gateway) MUST_CHECK;
