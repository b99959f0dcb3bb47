/* What a run may reach, before anything inside it is closed again. */
#pragma once

#include "engine/sandbox/view/view.h"

/* Appends what is open: the system, toolchains, private directories and grants. */
bool view_add_openings(Arena *arena, const RunSpec *spec, FsView *candidates, Error *error)
    MUST_CHECK;
