/* A yes-or-no question for the owner, before a command of theirs does something lasting. */
#pragma once

#include "engine/base/arena.h"

#include <stdbool.h>

/* False, without asking, unless stdin and stdout are a terminal. */
bool confirm_on_terminal(Arena *arena, const char *question);
