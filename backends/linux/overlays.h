/* A preview's copy-on-write trees. Each is mounted on a scratch directory, in the run's own mount
 * namespace, and the view takes from there what it would have taken from the host. So the masks
 * and the read-only parts are the very ones of a real run. */
#pragma once

#include "engine/foreign/packages.h"
#include "engine/sandbox/view/view.h"

enum { MOST_LOWER_LAYERS = CACHE_LAYERS + 2 };

typedef struct {
    const char *path; /* as the command sees it */
    Strings below;    /* the uppermost first */
    const char *upper;
    const char *work;
    const char *merged;  /* where it is mounted */
    bool may_stay_empty; /* a cache, which the command can do without */
} Overlay;

typedef VECTOR(Overlay) Overlays;

/* Makes the directories in the scratch directory of `spec->preview`, and rewrites the view so that
 * nothing writable in it is the host's. Fails, saying why, where no overlay would work. */
bool overlays_plan(Arena *arena, const RunSpec *spec, FsView *view, Overlays *overlays,
                   Error *error) MUST_CHECK;
