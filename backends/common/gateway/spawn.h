/* Starts the gateway's children. Each is a fresh image, so it has none of the supervisor's memory.
 */
#pragma once

#include "engine/config/host.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;   /* 0 when there is none */
    int channel; /* it never blocks */
} Spawned;

/* `name` is RELAY_PROCESS or LOOKUP_PROCESS. Fails with errno set. */
bool spawn_start(Arena *arena, const Host *host, const char *name, Spawned *child) MUST_CHECK;

/* Kills and reaps it, if there is one. */
void spawn_stop(Spawned *child);
