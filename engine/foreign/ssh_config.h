/* Reads ssh's settings for one host without running ssh. Results live in the arena. */
#pragma once

#include "engine/config/host.h"

typedef struct {
    const char *host; /* where the first connection goes: HostName, or the first ProxyJump */
    const char *port;
    const char *agent;   /* IdentityAgent's path, "none", or NULL for SSH_AUTH_SOCK */
    Strings files;       /* the settings files that were read */
    Strings known_hosts; /* these and the keys are absolute, and may be missing */
    Strings identities;
} SshRoute;

/* `port` is NULL unless the address gives one. `command` is ssh with its options, or NULL.
 * Match blocks other than `Match all` are taken not to apply. */
SshRoute ssh_config_route(Arena *arena, const Host *host, const char *command, const char *name,
                          const char *port);

/* Splits at blanks outside quotes, and drops the quotes. */
Strings ssh_config_words(Arena *arena, const char *line);

/* The files that the system's settings include. */
Strings ssh_config_system_includes(Arena *arena);
