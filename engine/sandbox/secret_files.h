/* The workspace's secret files, as one run meets them. */
#pragma once

#include "engine/sandbox/backend.h"
#include "engine/workspace/secret_marks.h"

/* Appends the absolute paths of the secret files that stay closed in this run: all but those that
 * its capabilities name. A path may be a link, or a directory that cannot be listed. */
bool secret_files_closed(Arena *arena, const RunSpec *spec, Strings *paths, Error *error)
    MUST_CHECK;

/* Before a run that can write: marks the secret files that it could have pass for tracked ones.
 * Follow the run with secret_marks_end(). */
bool secret_files_mark(Arena *arena, const RunSpec *spec, RunMarks *marks, Error *error) MUST_CHECK;

/* After a preview, whose new files are in `upper`: fails if applying it would put a secret file in
 * an index, and so open it to later runs. */
bool secret_files_check_preview(Arena *arena, const Places *places, const char *upper, Error *error)
    MUST_CHECK;
