#include "engine/sandbox/view/view.h"

#include "engine/base/path.h"
#include "engine/sandbox/view/parts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

Shape view_shape(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0) {
        return SHAPE_MISSING;
    }
    switch (status.st_mode & S_IFMT) {
    case S_IFDIR:
        return SHAPE_DIRECTORY;
    case S_IFREG:
        return SHAPE_FILE;
    case S_IFLNK:
        return SHAPE_LINK;
    default:
        return SHAPE_SPECIAL;
    }
}

const ViewEntry *view_at(const FsView *view, const char *path)
{
    const ViewEntry *deepest = NULL;
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (path_within(entry->path, path) &&
            (!deepest || strlen(entry->path) > strlen(deepest->path))) {
            deepest = entry;
        }
    }
    return deepest;
}

void view_put(Arena *arena, FsView *view, ViewEntry entry)
{
    for (size_t i = 0; i < view->entries.count; i++) {
        if (str_equal(view->entries.items[i].path, entry.path)) {
            view->entries.items[i] = entry;
            return;
        }
    }
    VECTOR_PUSH(arena, &view->entries, entry);
}

void view_add_host(Arena *arena, FsView *view, const char *path, Shape shape, ViewAccess access,
                   ViewCause cause)
{
    VECTOR_PUSH(arena, &view->entries,
                (ViewEntry){path, path, access, ORIGIN_HOST, cause, shape, NULL});
}

/* With the slash before every other byte, nothing sorts between a directory and its content. */
static int byte_rank(char byte)
{
    return byte == '/' ? 1 : 2 * (unsigned char)byte;
}

/* At one path the later candidate has the last word, so guards follow grants. */
static int compare_entries(const void *left_entry, const void *right_entry)
{
    const ViewEntry *left = left_entry;
    const ViewEntry *right = right_entry;
    size_t i = 0;
    while (left->path[i] && left->path[i] == right->path[i]) {
        i++;
    }
    if (left->path[i] != right->path[i]) {
        return byte_rank(left->path[i]) - byte_rank(right->path[i]);
    }
    if (left->cause != right->cause) {
        return (int)left->cause - (int)right->cause;
    }
    return (int)left->origin - (int)right->origin;
}

void view_sort(FsView *view)
{
    if (view->entries.count) {
        qsort(view->entries.items, view->entries.count, sizeof(ViewEntry), compare_entries);
    }
}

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
    if (!around || around->origin != ORIGIN_HOST || around->access <= guard->access) {
        return;
    }
    /* A pin makes rename(2) across it fail, and .env files below the cwd are open anyway. */
    if (around->access == VIEW_WRITE && guard->cause != CAUSE_ENV_FILE) {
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
