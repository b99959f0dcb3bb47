/* One run: the workspace goes into the distro, the command runs, and its changes come back. */
#pragma once

#include "engine/sandbox/backend.h"

/* See Backend.execute. */
RunResult wsl_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks, Error *error);
