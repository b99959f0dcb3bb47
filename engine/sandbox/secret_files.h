/* The workspace's secret files, as one run meets them. */
#pragma once

#include "engine/sandbox/backend.h"

/* Appends the absolute paths of the secret files that stay closed in this run: all but those that
 * its capabilities name. A path may be a link. */
bool secret_files_closed(Arena *arena, const RunSpec *spec, Strings *paths, Error *error)
    MUST_CHECK;
