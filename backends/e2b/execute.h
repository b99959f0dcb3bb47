/* One run on E2B, from packing the workspace to taking its changes back. */
#pragma once

#include "engine/sandbox/backend.h"

/* Backend.available, which contacts nothing, and Backend.execute. */
bool e2b_available(Arena *arena, const Host *host, Error *why) MUST_CHECK;
RunResult e2b_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks, Error *error);
