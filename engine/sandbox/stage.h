/* Write access to one name in a directory that is not itself writable.
 *
 * A file mounted alone cannot be created, removed or replaced by rename. So the command gets a
 * private stand-in for the directory, holding the granted file and whatever else it may see there,
 * and only the granted name is carried back to the host afterwards. */
#pragma once

#include "engine/sandbox/view/view.h"

typedef struct Stage Stage;

/* Rewrites the view's writable files and missing paths into such stand-ins. The result lives in the
 * arena; after success, always finish it. */
Stage *stage_prepare(Arena *arena, const Host *host, FsView *view, Error *error) MUST_CHECK;

/* Once the command has ended. Whatever cannot land is kept, and `notes` says where. */
void stage_finish(Stage *stage, Strings *notes);
