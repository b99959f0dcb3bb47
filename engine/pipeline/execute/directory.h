/* Learning where a line's shell ended up. The shell leaves a file in the session's /tmp, which
 * every mode can write. The command can write that file too, so it is only ever data. */
#pragma once

#include "engine/pipeline/frontend.h"

/* Wraps the spec's line. Returns the file for directory_report(), or NULL when there will be none.
 */
const char *directory_watch(Arena *arena, const Backend *backend, RunSpec *spec);

/* Tells the front end's `on_directory`, and removes the file. */
void directory_report(Arena *arena, const char *file, const Frontend *frontend);
