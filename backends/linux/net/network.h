/* The way out of the `linux` backend's network namespace, and the ways in.
 *
 * The namespace has no interface but loopback, and that alone is the boundary. Every address is
 * local in it, and DNS gives each name a made-up one. When the command calls connect(), the
 * supervisor first listens at that address and port, and hands what it accepts to the gateway.
 * None of this is set up until the command first uses the network. */
#pragma once

#include "backends/common/process/supervisor.h"

typedef struct Network Network;

/* Publishes the run's ports, and fills in the confinement's gateway, interception and network. The
 * result lives in the arena; after success, always finish it. */
Network *network_prepare(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                         Confinement *confinement, Error *error) MUST_CHECK;

/* Once the run is over. What the command should know of is appended to `notes`. */
void network_finish(Network *network, Strings *notes);
