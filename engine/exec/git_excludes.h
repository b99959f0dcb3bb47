/* Keeps git from tripping over the files that a view hides in the workspace: `git add -A` fails on
 * an untracked file that it cannot read. */
#pragma once

#include "engine/exec/view.h"

/* The content of an excludes file: the owner's own, then the hidden files. Empty when nothing in
 * the workspace is hidden. */
Text git_excludes_for(Arena *arena, const Places *places, const View *view);

/* Makes git use `path` as its excludes file, through `environment`. */
void git_excludes_announce(Arena *arena, const char *path, Strings *environment);
