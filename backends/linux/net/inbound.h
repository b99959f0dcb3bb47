/* The ways in to the command's servers: from the host's loopback, and from the session's other
 * runs. */
#pragma once

#include "backends/linux/net/outbound.h"

typedef VECTOR(struct InboundPort *) InboundPorts;

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    Outbound *outbound;  /* for its gateway and namespace, and to tell its listeners from servers */
    const char *trouble; /* the first thing that could not be set up */
    InboundPorts published;
    InboundPorts offered;
    bool sweeping; /* a timer keeps `offered` up to date */
} Inbound;

/* Listens on the host for each granted port. The gateway gets them from inbound_serve(). */
bool inbound_publish(Inbound *inbound, Error *error) MUST_CHECK;
void inbound_serve(Inbound *inbound);

/* Offers the session a port that the command is about to listen on, unless it is 0, and from now on
 * whatever it listens on. */
void inbound_offer(Inbound *inbound, int port);

void inbound_finish(Inbound *inbound);
