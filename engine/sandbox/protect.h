/* Paths that a run may not write although they lie in a writable tree: protected names, the
 * workspace's git directories, start-up files and sensitive paths.
 *
 * Those that exist, at any depth of the workspace, are made read-only by the backend. Nothing can
 * be mounted over a name that does not exist, so a narrower search runs afterwards, and what is new
 * is moved aside. That one looks at the tops of the granted trees, from the workspace root down to
 * the working directory, in submodules and in git directories, and not for editors' settings. */
#pragma once

#include "engine/sandbox/backend.h"

/* The guarded paths that exist in what the run may write, and that no capability names. Where one
 * is reached through links, both those and their target are listed. Changes nothing. */
Strings protect_find(Arena *arena, const RunSpec *spec);

/* The narrower search. It first gives the owner back any directory that the command locked on the
 * way. */
Strings protect_find_unlocking(Arena *arena, const RunSpec *spec);

/* After the run: moves aside what is guarded and was not in `before`, with a note for each. */
void protect_finish(Arena *arena, const RunSpec *spec, const Strings *before, Strings *notes);

/* After that: see run_products.h. `hosts` are paths that the run is known not to have made. */
void protect_record_products(Arena *arena, const RunSpec *spec, const Strings *hosts,
                             Strings *notes);

/* Adds the owner's read, write and search permission to a directory. False if it had them. */
bool protect_unlock(const char *directory);

/* True when one of the paths is the directory or lies below it. */
bool protect_holds_any(const char *directory, const Strings *paths);

/* How far the search goes, for Backend.gaps. */
extern const char PROTECT_GAP[];
