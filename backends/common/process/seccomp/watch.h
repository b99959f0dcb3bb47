/* Traces the calls of a command that name a path. */
#pragma once

#include "backends/common/process/supervisor.h"

/* The same confinement, which also fills in the spec's trace if there is one. That may take a
 * gateway, which the caller closes. */
Confinement watch_confine(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                          const Confinement *usual);
