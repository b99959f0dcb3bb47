/* The relay process. It reads all that the command and its servers send, and decides nothing. */
#pragma once

#include "engine/base/arena.h"

/* An ArenaTask. */
bool relay_loop_run(Arena *arena, void *unused, Error *error);
