/* The files of git's settings that hold tokens. Each is a sensitive path, but a run that has not
 * been granted it sees a copy without them, since git cannot work without the file. */
#pragma once

#include "engine/caps/places.h"
#include "engine/workspace/git_tokens.h"

/* The system's, the owner's, and those of every repository in the workspace. */
GitTokenFiles places_git_token_files(Arena *arena, const Places *places);

/* False for one that git tracks, whose copy would pass for a change and be committed. */
bool places_may_copy_git_file(Arena *arena, const Places *places, const GitTokenFile *file);
