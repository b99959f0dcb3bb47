/* The directory through which a session's runs reach each other's ports. See RunSpec.session_ports.
 */
#pragma once

#include "backends/linux/net/netns.h"
#include "engine/sandbox/backend.h"

/* Returns the socket at which the other runs arrive for this port, or -1 with errno set. */
int shared_ports_add(Arena *arena, const RunSpec *spec, int port);
void shared_ports_remove(Arena *arena, const RunSpec *spec, int port);

/* The ports that the other runs offer. */
ListeningSockets shared_ports_list(Arena *arena, const RunSpec *spec);

/* A connection to one of those, or -1. */
int shared_ports_connect(Arena *arena, const RunSpec *spec, int port);
