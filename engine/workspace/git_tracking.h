/* Which files git tracks, in a tree that may hold several repositories. */
#pragma once

#include "engine/config/host.h"

/* Appends the directories from `top` down to `path` that hold an entry called .git. */
void git_tops_above(Arena *arena, const char *top, const char *path, Strings *tops);

/* For each of the absolute `paths`, whether one of the repositories whose work trees start at
 * `tops` tracks it as a regular file. */
bool *git_tracks_each(Arena *arena, const Host *host, const Strings *tops, const Strings *paths);
