/* Which .env files hold secrets: those that git does not track. A run that may write the index
 * could claim that one is tracked, so such a claim leaves a mark in the state directory, and counts
 * for nothing until the file has left the index again. */
#pragma once

#include "engine/sandbox/backend.h"

/* Appends the secret ones in the workspace root and the working directory. */
bool env_files_find(Arena *arena, const Places *places, Strings *paths, Error *error) MUST_CHECK;

/* After the run: marks those of `before` that it was not granted and that are now in the index. */
void env_files_finish(Arena *arena, const RunSpec *spec, const Strings *before, Strings *notes);

/* After a preview, whose new files are in `upper`: fails if applying it would put a secret one in
 * an index, and so open it to later runs. */
bool env_files_check_preview(Arena *arena, const Places *places, const char *upper, Error *error)
    MUST_CHECK;
