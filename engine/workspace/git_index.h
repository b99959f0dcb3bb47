/* Reads git's index without running git. */
#pragma once

#include "engine/base/vector.h"

/* True when the index holds a regular file at `path`, which is relative to the top of the work
 * tree. A path that ends with a slash stands for the first file below it. An index that cannot be
 * read tracks nothing. */
bool git_index_tracks(Arena *arena, const char *git_directory, const char *path);

/* The same for many paths, sorted by strcmp(), in one pass. */
bool *git_index_tracks_each(Arena *arena, const char *git_directory, const Strings *paths);
