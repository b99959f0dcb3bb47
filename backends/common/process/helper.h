/* Bailiff's own helper programs. */
#pragma once

#include "engine/config/host.h"

/* The helper's absolute path, or NULL. It is beside this program, as in a build directory, or in
 * libexec/bailiff: of this program's prefix, else of the one that the build was configured for.
 * Inside another program only the last counts, since what lies beside that is not Bailiff's. */
const char *helper_find(Arena *arena, const Host *host, const char *name);
