/* What package managers find in a run: the owner's settings without their credentials, and the
 * owner's caches beneath the workspace's own. For a backend that can mount both. */
#pragma once

#include "engine/sandbox/view/view.h"

/* An overlay on a private entry, whose source takes the changes. Without it the entry still works.
 */
struct CacheLayers {
    Strings below;    /* read-only, the uppermost first; at most CACHE_LAYERS + 1 */
    const char *work; /* an empty directory beside the source */
};

/* Adds to a planned view, and to the command's environment. Returns a descriptor that keeps other
 * runs out of the layers that this one writes, to be closed after the run; or -1. */
int view_add_packages(Arena *arena, const RunSpec *spec, FsView *view, Strings *environment);
