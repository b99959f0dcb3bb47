/* git's settings without their tokens. For a backend that can mount text. */
#pragma once

#include "engine/sandbox/view/view.h"

/* Adds to a planned view a copy over each file that holds tokens, unless the run was granted that
 * file. One that changes the settings thus works on the real ones, and loses nothing. */
void view_add_git_copies(Arena *arena, const RunSpec *spec, FsView *view);
