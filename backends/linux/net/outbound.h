/* The listeners in the namespace at which the command's outward connections arrive. */
#pragma once

#include "backends/common/gateway/gateway.h"
#include "backends/linux/net/dns_names.h"
#include "backends/linux/net/netns.h"

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    const RunHooks *hooks;
    Gateway *gateway; /* it owns every descriptor that it watches */
    Netns netns;
    Names names;
    VECTOR(int) likely_ports;
    VECTOR(struct Listener *) listeners;
    VECTOR(int) refused_ports; /* of loopback, each reported once */
} Outbound;

/* Readies the namespace for one connection. Returns 0, or the errno that it should fail with. */
int outbound_expect(Outbound *outbound, Endpoint target);

/* Where calls cannot be seen: listens until the run ends, on the port that `target` has or else on
 * the likely ones. */
void outbound_keep_listening(Outbound *outbound, Endpoint target);

/* The sockets that listen in the namespace, less those opened here. */
ListeningSockets outbound_own_servers(Arena *arena, Outbound *outbound);
