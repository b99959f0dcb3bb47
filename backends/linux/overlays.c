#include "backends/linux/overlays.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/view/packages.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/xattr.h>

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    Overlays *overlays;
    size_t directories; /* made so far */
    Error *error;
} Planner;

/* Without user attributes the kernel mounts it all the same, and then fails to replace directories.
 */
static bool check_upper_filesystem(const RunSpec *spec, Error *error)
{
    const char *state = spec->places->host->state_directory;
    const char *work = spec->preview->work;
    struct statfs filesystem;
    if (statfs(work, &filesystem) == 0 && filesystem.f_type == OVERLAYFS_SUPER_MAGIC) {
        return error_set(error,
                         "%s is itself on an overlay, which cannot hold a preview; put it on a "
                         "volume or a tmpfs",
                         state);
    }
    if (setxattr(work, "user.bailiff", "", 0, 0) == 0) {
        return true;
    }
    if (errno != ENOTSUP) {
        return error_errno(error, "cannot set an attribute on %s", work);
    }
    return error_set(
        error, "%s is on a filesystem without user extended attributes, which a preview needs",
        state);
}

/* The kernel refuses an overlay that would show what such a mount covers. */
static bool check_no_mounts_below(const char *workspace, Error *error)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table) {
        return true; /* the kernel still refuses, in fewer words */
    }
    char line[4 * PATH_MAX];
    struct mntent mount;
    bool clear = true;
    while (clear && getmntent_r(table, &mount, line, sizeof line)) {
        if (path_within(workspace, mount.mnt_dir) && !str_equal(workspace, mount.mnt_dir)) {
            clear = error_set(error,
                              "%s is a mount inside the workspace, and an unprivileged overlay "
                              "cannot cover one",
                              mount.mnt_dir);
        }
    }
    (void)endmntent(table); /* always 1 */
    return clear;
}

static bool make_directory(Planner *planner, const char **path)
{
    *path = str_format(planner->arena, "%s/%zu", planner->spec->preview->scratch,
                       planner->directories++);
    return directory_make(planner->arena, *path, planner->error);
}

/* The one that takes the writes. The caller looks into that of /tmp afterwards. */
static bool make_written(Planner *planner, bool is_tmp, const char **path)
{
    if (!is_tmp) {
        return make_directory(planner, path);
    }
    *path = planner->spec->preview->tmp;
    return directory_make(planner->arena, *path, planner->error);
}

/* A private directory with nothing in it yet needs no overlay. */
static bool cover_private(Planner *planner, ViewEntry *entry)
{
    const bool is_tmp = str_equal(entry->path, "/tmp");
    Overlay overlay = {.path = entry->path,
                       .may_stay_empty = !str_equal(entry->source, planner->spec->session_tmp)};
    if (file_exists(entry->source)) {
        strings_push(planner->arena, &overlay.below, entry->source);
    }
    if (entry->layers) {
        strings_extend(planner->arena, &overlay.below, &entry->layers->below);
    }
    if (!make_written(planner, is_tmp && !overlay.below.count, &overlay.merged)) {
        return false;
    }
    entry->source = overlay.merged;
    entry->layers = NULL;
    if (!overlay.below.count) {
        return true;
    }
    if (!make_written(planner, is_tmp, &overlay.upper) || !make_directory(planner, &overlay.work)) {
        return false;
    }
    VECTOR_PUSH(planner->arena, planner->overlays, overlay);
    return true;
}

/* A file mounted alone cannot be created or replaced, and a real run's stand-in directory writes
 * through to the host. In a copy, the directory around it can simply be opened. */
static void widen_single_files(Arena *arena, FsView *view)
{
    Strings parents = {0};
    size_t kept = 0;
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry entry = view->entries.items[i];
        if (entry.access != VIEW_WRITE ||
            (entry.shape != SHAPE_FILE && entry.shape != SHAPE_MISSING)) {
            view->entries.items[kept++] = entry;
            continue;
        }
        const char *parent = path_parent(arena, entry.path);
        while (view_shape(parent) == SHAPE_MISSING) {
            parent = path_parent(arena, parent);
        }
        strings_push(arena, &parents, parent);
    }
    view->entries.count = kept;
    for (size_t i = 0; i < parents.count; i++) {
        const char *parent = parents.items[i];
        const ViewEntry *around = view_at(view, parent);
        if (around && around->origin == ORIGIN_HOST && around->access == VIEW_READ) {
            view_put(arena, view,
                     (ViewEntry){parent, parent, VIEW_WRITE, ORIGIN_HOST, CAUSE_GRANT,
                                 view_shape(parent), NULL});
        }
    }
    view_sort(view);
}

static bool redirect(Planner *planner, const Overlay *workspace, ViewEntry *entry)
{
    if (entry->origin == ORIGIN_PRIVATE) {
        return cover_private(planner, entry);
    }
    if (entry->origin == ORIGIN_HOST && path_within(workspace->path, entry->source)) {
        const char *relative = path_below(workspace->path, entry->source);
        entry->source =
            *relative ? path_join(planner->arena, workspace->merged, relative) : workspace->merged;
        return true;
    }
    return entry->access != VIEW_WRITE ||
           error_set(planner->error, "a preview cannot write %s", entry->path);
}

bool overlays_plan(Arena *arena, const RunSpec *spec, FsView *view, Overlays *overlays,
                   Error *error)
{
    Planner planner = {.arena = arena, .spec = spec, .overlays = overlays, .error = error};
    const char *root = spec->places->workspace.root;
    Overlay workspace = {.path = root,
                         .below = STRINGS(arena, root),
                         .upper = spec->preview->upper,
                         .work = spec->preview->work};
    if (!check_upper_filesystem(spec, error) || !check_no_mounts_below(root, error) ||
        !make_directory(&planner, &workspace.merged)) {
        return false;
    }
    VECTOR_PUSH(arena, overlays, workspace);
    widen_single_files(arena, view);
    for (size_t i = 0; i < view->entries.count; i++) {
        if (!redirect(&planner, &workspace, &view->entries.items[i])) {
            return false;
        }
    }
    return true;
}
