/* The filtering proxy, for a backend whose command shares the host's network. It speaks HTTP on the
 * host's loopback, and hands each connection to the gateway. Every local user can reach the port,
 * so it takes a secret that only this run's command is told. */
#pragma once

#include "backends/common/gateway/gateway.h"

/* Starts to listen, and sets the proxy variables in `environment`. Returns the port, or 0 with an
 * error. It lasts as long as the gateway. Keeping the command to that port is up to the backend. */
int proxy_open(Arena *arena, Gateway *gateway, Strings *environment, Error *error) MUST_CHECK;

/* For a run that may listen: the proxy would take its own server for one of the host's. */
void proxy_spare_own_servers(Arena *arena, const Capabilities *capabilities, Strings *environment);
