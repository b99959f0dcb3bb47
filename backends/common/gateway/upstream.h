/* The owner's own proxy, which the gateway goes through by CONNECT. Pure functions. */
#pragma once

#include "engine/config/address.h"

typedef enum {
    UPSTREAM_NONE,
    UPSTREAM_FOUND,
    UPSTREAM_UNUSABLE, /* set, but not to http://[USER:PASSWORD@]HOST[:PORT] */
} UpstreamChoice;

typedef struct {
    const char *variable; /* that named it */
    Address address;
    const char *credentials; /* base64, or NULL */
} Upstream;

/* The proxy that the owner's environment names for a destination. */
UpstreamChoice upstream_choose(Arena *arena, const Strings *environment, const Address *target,
                               Upstream *upstream);

const char *upstream_request(Arena *arena, const Upstream *upstream, const Address *target);

/* The status of a reply's head, or 0 if it is not HTTP. */
int upstream_status(const char *head);

/* `environment` without the proxy settings that came from the owner's: they may hold a password,
 * and a command that followed them would go round the gateway. */
Strings upstream_withhold(Arena *arena, const Strings *environment, const Strings *owners);
