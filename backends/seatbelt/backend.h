/* macOS's sandbox, through sandbox-exec. Its profile can be made on any machine. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend SEATBELT_BACKEND;

/* Backend.execute, with the path of the sandbox-exec to use. */
RunResult seatbelt_run(Arena *arena, const char *launcher, const RunSpec *spec,
                       const RunHooks *hooks, Error *error);
