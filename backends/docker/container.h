/* One run's container, from `create` to `rm`. It is never run with --rm: only the engine's record
 * tells the command's status from the client's, and says that memory ran out. */
#pragma once

#include "backends/docker/daemon.h"

/* With fewer, the runtime's own threads cannot start. */
enum { CONTAINER_FEWEST_PROCESSES = 32 };

/* The default, which every engine has. */
#define DOCKER_CPUS "1"

typedef struct {
    const Daemon *daemon;
    const RunSpec *spec;
    const RunHooks *hooks;
    const char *scratch; /* the run's own directory */
    const char *name;
} Container;

/* Unless the owner has turned them off, for an engine that cannot apply them. */
bool container_has_limits(const Host *host);

/* The options that each of Bailiff's containers has. */
Strings container_options(const Container *container);

/* Creates it with `options` too, calls RunHooks.starting and runs the command. The caller removes
 * it, whatever the result. */
RunResult container_run(const Container *container, const Strings *options,
                        const Strings *environment, Error *error);

/* The client's argv that kills and removes containers. */
Strings container_removal(const Daemon *daemon, Strings names);

/* False if it is still there. */
bool container_remove(const Daemon *daemon, const char *name, Error *error) MUST_CHECK;
