/* Reads git's ignore files without running git. */
#pragma once

#include "engine/workspace/workspace.h"

/* The file that core.excludesFile names, or git's default. It may not exist. */
const char *git_owner_excludes(Arena *arena, const Host *host, const Workspace *workspace);

/* The same for core.attributesFile. */
const char *git_owner_attributes(Arena *arena, const Host *host, const Workspace *workspace);

/* True when the repository that holds `path`, within `root`, ignores it or a directory between
 * `tree` and it. Ripgrep's own ignore files count too. */
bool git_ignores(Arena *arena, const Host *host, const char *root, const char *tree,
                 const char *path);
