/* Keeps git from tripping over the files that a view hides in the workspace: `git add -A` fails on
 * an untracked file that it cannot read. */
#pragma once

#include "engine/sandbox/view/view.h"

/* True when the words look like `git stash` or `git clean`, which stop halfway at an untracked file
 * that they cannot remove. A guess, on which no confinement rests. */
bool git_sweeps_untracked(Arena *arena, const Strings *argv);

/* The content of an excludes file: the owner's own, then the hidden and spared files. Empty when
 * the workspace has none. */
Text git_excludes_for(Arena *arena, const Places *places, const FsView *view);

/* Makes git use `path` as its excludes file, through `environment`. */
void git_excludes_announce(Arena *arena, const char *path, Strings *environment);
