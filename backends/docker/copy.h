/* A run on an engine that does not have this machine's files. A second container holds a volume
 * with a copy of the workspace, and packs it once the command's container has gone. */
#pragma once

#include "backends/docker/container.h"

/* Removes both containers if it can, and sets `removed` to say so. */
RunResult copy_run(const Container *container, const char *holder, bool *removed, Error *error);
