/* Sockets whose server runs commands for whoever connects, as data/command_sockets.yaml lists them.
 */
#pragma once

#include "engine/caps/capability.h"
#include "engine/config/host.h"

typedef struct {
    const char *path;   /* the socket, or a glob for it. NULL when there is none */
    const char *reason; /* words that follow "that" */
} CommandSocket;

/* The one that a capability names, or whose folder it names. The result lives in the arena. */
CommandSocket command_socket_reached_by(Arena *arena, const Host *host,
                                        const Capability *capability);
