/* Private to view_plan(): the two sources of candidates, which it merges. */
#pragma once

#include "engine/sandbox/view/view.h"

/* Appends what is open: the system, toolchains, private directories and grants. */
bool view_add_openings(Arena *arena, const RunSpec *spec, FsView *candidates, Error *error)
    MUST_CHECK;

/* Appends what narrows those openings, and fills `candidates->guarded`. */
bool view_add_guards(Arena *arena, const RunSpec *spec, FsView *candidates, Error *error)
    MUST_CHECK;

/* Appends the host's own `path`. */
void view_add_host(Arena *arena, FsView *view, const char *path, Shape shape, ViewAccess access,
                   ViewCause cause);
