/* Paths that a run may not write although they lie in a writable tree: protected names, the
 * workspace's git directories, start-up files and sensitive paths.
 *
 * Those that exist are made read-only by the backend. Nothing can be mounted over a name that does
 * not exist without a placeholder appearing on the host, so the same search runs again afterwards,
 * and what is new is moved aside. It looks at the tops of the granted trees, from the workspace
 * root down to the working directory, in submodules and in git directories, and never walks. */
#pragma once

#include "engine/sandbox/backend.h"

/* The guarded paths that exist in what the run may write, and that no capability names. Where one
 * is reached through links, both those and their target are listed. Changes nothing. */
Strings protect_find(Arena *arena, const RunSpec *spec);

/* The same, but it first gives the owner back any directory that the command locked on the way. */
Strings protect_find_unlocking(Arena *arena, const RunSpec *spec);

/* After the run: moves aside what is guarded and was not in `before`, with a note for each. */
void protect_finish(Arena *arena, const RunSpec *spec, const Strings *before, Strings *notes);

/* Adds the owner's read, write and search permission to a directory. False if it had them. */
bool protect_unlock(const char *directory);

/* True when one of the paths is the directory or lies below it. */
bool protect_holds_any(const char *directory, const Strings *paths);

/* How far the search goes, for Backend.gaps. */
extern const char PROTECT_GAP[];
