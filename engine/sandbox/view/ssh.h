/* Keeps ssh working in a user namespace. For a backend that can mount text. */
#pragma once

#include "engine/sandbox/view/view.h"

/* ssh stops if a file that its system settings include is neither root's nor the user's, and in an
 * ordinary user's namespace root's files are nobody's. This adds copies to a planned view. */
void view_add_ssh(Arena *arena, const RunSpec *spec, FsView *view);
