/* For putting a file of Bailiff's in the place of one of the owner's, such as git's excludes. */
#pragma once

#include "engine/sandbox/view/view.h"

/* The owner's file, or "". A repository's config can name any file, so this reads only what git
 * could read inside the view. */
const char *git_override_read(Arena *arena, const FsView *view, const char *path);

/* Sets one of git's settings through the environment, which outranks every file. */
void git_override_set(Arena *arena, Strings *environment, const char *key, const char *value);
