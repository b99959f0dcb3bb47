#include "engine/caps/workspace_scan.h"

struct WorkspaceScan {
    Arena *arena;
    const NameIndex *index;
    bool has_failed;
    Error failure;
};

WorkspaceScan *workspace_scan_new(Arena *arena)
{
    WorkspaceScan *scan = ARENA_NEW(arena, WorkspaceScan);
    scan->arena = arena;
    return scan;
}

const NameIndex *places_name_index(const Places *places, Error *error)
{
    WorkspaceScan *scan = places->scan;
    if (!scan->index && !scan->has_failed) {
        scan->index = name_index_open(scan->arena, places->host, places->workspace.root,
                                      &places->unsearched, &scan->failure);
        scan->has_failed = !scan->index;
    }
    if (scan->has_failed) {
        *error = scan->failure;
    }
    return scan->index;
}

void places_rescan(const Places *places)
{
    *places->scan = (WorkspaceScan){.arena = places->scan->arena};
}
