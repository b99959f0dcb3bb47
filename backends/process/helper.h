/* Bailiff's own helper programs. */
#pragma once

#include "engine/base/arena.h"

/* The helper's absolute path, or NULL. It is beside this program, as in a build directory, or in
 * libexec/bailiff: of this program's prefix, else of the one that the build was configured for. */
const char *helper_find(Arena *arena, const char *name);
