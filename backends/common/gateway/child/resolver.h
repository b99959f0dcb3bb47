/* The look-up process. It finds the addresses of one name, and ends. */
#pragma once

#include "engine/base/arena.h"

/* An ArenaTask. */
bool resolver_run(Arena *arena, void *unused, Error *error);
