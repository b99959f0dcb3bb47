/* Finds the paths that an absolute glob names, in the syntax of path_within_glob(). */
#pragma once

#include "engine/base/vector.h"

/* The deepest directory that holds every match; for a glob without wildcards, the path itself. */
const char *path_glob_base(Arena *arena, const char *glob);

/* Appends the matches, but none below another. A path without wildcards is appended unseen, and so
 * is a directory that cannot be listed. A `**` component is searched only in `tree`, and never
 * through a link. */
void path_glob_expand(Arena *arena, const char *glob, const char *tree, Strings *paths);

/* The same for several globs, which share one search of the tree. */
void path_globs_expand(Arena *arena, const Strings *globs, const char *tree, Strings *paths);

/* True when one of the globs, which end with NULL, matches all of `text`. A star spans slashes. */
bool glob_list_matches(const char *const *globs, const char *text);
