/* The ways round the hook that only the owner can close, for `setup` and `doctor` to name. */
#pragma once

#include "engine/workspace/workspace.h"
#include "tui/agent/agents.h"

/* One sentence for each: what to do, and why. */
Strings open_routes_find(Arena *arena, const Host *host, const Workspace *workspace,
                         const Agent *agent);
