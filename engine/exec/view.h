/* The filesystem that a run should see, worked out from its capabilities in terms that suit any
 * backend. What is not under an entry is out of reach. */
#pragma once

#include "engine/exec/backend.h"

typedef enum { VIEW_HIDDEN, VIEW_READ, VIEW_WRITE } ViewAccess;

typedef struct {
    const char *path;   /* as the command sees it */
    const char *source; /* on the host; differs for the private /tmp and caches */
    ViewAccess access;
    bool is_directory;
} ViewEntry;

/* Parents come before their children, and the deepest entry over a path decides. */
typedef struct {
    VECTOR(ViewEntry) entries;
} View;

/* Looks at the host's files, and changes none. */
bool view_plan(Arena *arena, const RunSpec *spec, View *view, Error *error) MUST_CHECK;
