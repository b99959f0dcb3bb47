/* Sockets whose server runs commands for whoever connects, as data/command_sockets.yaml lists them.
 */
#pragma once

#include "engine/caps/capability.h"
#include "engine/config/host.h"

typedef struct {
    const char *path;   /* the socket, or a glob for it. NULL when there is none */
    const char *reason; /* words that follow "that" */
} CommandSocket;

typedef VECTOR(CommandSocket) CommandSockets;

/* All of them, as globs for this host. Results live in the arena. */
CommandSockets command_sockets_list(Arena *arena, const Host *host);

/* The one that a capability names, or whose folder it names. */
CommandSocket command_sockets_find(Arena *arena, const Host *host, const CommandSockets *known,
                                   const Capability *capability);
