/* git's credential store in a run that may only read it. */
#pragma once

#include "engine/sandbox/backend.h"

/* git saves a password again after each use, and says "fatal" when it cannot. This repeats the
 * owner's helpers in the environment, with the store answering only requests to read. */
void git_store_keep_quiet(Arena *arena, const RunSpec *spec, Strings *environment);
