#include "engine/sandbox/view/plan.h"

#include "engine/base/path.h"
#include "engine/sandbox/view/guards.h"
#include "engine/sandbox/view/openings.h"

#include <string.h>

static bool opening_adds(const ViewEntry *around, const ViewEntry *opening)
{
    if (!around || around->origin != ORIGIN_HOST) {
        return true;
    }
    if (opening->cause == CAUSE_GRANT) {
        return opening->access > around->access;
    }
    if (opening->origin == ORIGIN_EMPTY) {
        return around->cause == CAUSE_AMBIENT; /* a home under /opt is not part of the system */
    }
    /* Inside a tree of the host's, a private directory can only cover one that is there. */
    return opening->origin == ORIGIN_PRIVATE && around->access != VIEW_HIDDEN &&
           view_shape(opening->path) == SHAPE_DIRECTORY;
}

/* A guard moves with a renamed ancestor, and the next run would find the path unguarded. */
static void pin_ancestors(Arena *arena, FsView *view, const char *tree, const char *path)
{
    for (const char *above = path_parent(arena, path); strlen(above) > strlen(tree);
         above = path_parent(arena, above)) {
        view_add_host(arena, view, above, SHAPE_DIRECTORY, VIEW_WRITE, CAUSE_PIN);
    }
}

static void merge_guard(Arena *arena, FsView *view, const ViewEntry *guard)
{
    const ViewEntry *around = view_at(view, guard->path);
    /* Of two reasons to close a path the later is the stricter, and decides about a filtered copy.
     */
    if (around && around->access == VIEW_HIDDEN && guard->access == VIEW_HIDDEN &&
        str_equal(around->path, guard->path)) {
        view_put(arena, view, *guard);
        return;
    }
    if (!around || around->origin != ORIGIN_HOST || around->access <= guard->access) {
        return;
    }
    if (around->access == VIEW_WRITE) {
        pin_ancestors(arena, view, around->path, guard->path);
    }
    view_put(arena, view, *guard);
}

/* A link gives way to whatever has to be mounted below it. */
static void replace_link_above(Arena *arena, FsView *view, const char *path)
{
    const ViewEntry *around = view_at(view, path);
    if (around && around->origin == ORIGIN_LINK) {
        view_put(arena, view,
                 (ViewEntry){.path = around->path, .access = VIEW_READ, .shape = SHAPE_DIRECTORY});
    }
}

bool view_plan(Arena *arena, const RunSpec *spec, FsView *view, Error *error)
{
    FsView candidates = {0};
    if (!view_add_openings(arena, spec, &candidates, error) ||
        !view_add_guards(arena, spec, &candidates, error)) {
        return false;
    }
    view_sort(&candidates);

    *view = (FsView){.guarded = candidates.guarded};
    for (size_t i = 0; i < candidates.entries.count; i++) {
        const ViewEntry *candidate = &candidates.entries.items[i];
        if (candidate->cause >= CAUSE_PROTECTED) {
            merge_guard(arena, view, candidate);
        } else if (opening_adds(view_at(view, candidate->path), candidate)) {
            replace_link_above(arena, view, candidate->path);
            view_put(arena, view, *candidate);
        }
    }
    view_sort(view);
    return true;
}
