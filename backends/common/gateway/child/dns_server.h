/* The name server for a sandbox that has a network of its own. */
#pragma once

#include "backends/common/gateway/child/dns_wire.h"

typedef struct {
    /* Returns an IPv4 address in the host's byte order, 0 for none, or minus a DnsCode. */
    int64_t (*resolve)(void *context, const char *name, bool wants_address);
    void *context;
} DnsResolver;

/* A WatchReady that answers one query. Its context is a DnsResolver. */
bool dns_answer(void *resolver, int fd);
