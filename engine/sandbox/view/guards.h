/* What stays closed or unwritten inside the trees that a run may reach. */
#pragma once

#include "engine/sandbox/view/view.h"

/* Appends what narrows the openings, and fills `candidates->guarded`. */
bool view_add_guards(Arena *arena, const RunSpec *spec, FsView *candidates, Error *error)
    MUST_CHECK;
