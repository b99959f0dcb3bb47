/* Works out a run's view from its capabilities: what is opened, narrowed by the guards. */
#pragma once

#include "engine/sandbox/view/view.h"

/* Looks at the host's files, and changes none. Without `session_tmp` and `workspace_cache` in the
 * spec, the view has no private directories. Not for a run with full access, which is not confined.
 */
bool view_plan(Arena *arena, const RunSpec *spec, FsView *view, Error *error) MUST_CHECK;
