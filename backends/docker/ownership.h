/* Which containers are this Bailiff's, and whether their runs still live. An engine may serve other
 * users, other machines and other state directories. */
#pragma once

#include "backends/docker/daemon.h"
#include "engine/sandbox/scratch.h"

/* KEY=value, the same for every run of this machine and state directory. */
const char *ownership_label(Arena *arena, const Host *host);

/* A container's name, which leads back to the run's scratch directory. `role` has no dash. */
const char *ownership_name(Arena *arena, const Scratch *scratch, const char *role);

/* Appends the names of the containers that have the label. */
bool ownership_list(const Daemon *daemon, Strings *names, Error *error) MUST_CHECK;

/* `own` is any open scratch directory of the same state directory. */
bool ownership_is_abandoned(Arena *arena, const Scratch *own, const char *name);
