/* Keeps a secret file that was once committed out of git's diffs and searches, by having git take
 * it for binary there. That changes nothing that is committed, merged or checked out. For a backend
 * that can mount text. */
#pragma once

#include "engine/sandbox/view/view.h"

/* Adds the attributes to a planned view, as the file `path` and in the repository, and tells git of
 * them through `environment`. */
bool view_add_git_attributes(Arena *arena, const RunSpec *spec, const char *path, FsView *view,
                             Strings *environment, Error *error) MUST_CHECK;
