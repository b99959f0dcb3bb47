/* Changes to a command's environment. */
#pragma once

#include "engine/base/vector.h"

/* Sets a variable in a list of NAME=value. The list gets new items, so its copies are unchanged. */
void environment_set(Arena *arena, Strings *environment, const char *name, const char *value);
