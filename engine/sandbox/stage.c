#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/stage_parts.h"
#include "engine/sandbox/tree_copy.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static const char *existing_parent(Arena *arena, const char *path)
{
    do {
        path = path_parent(arena, path);
    } while (view_shape(path) == SHAPE_MISSING);
    return path;
}

/* Elsewhere the name could not be created or replaced anyway, and a file is mounted as it is. */
static bool can_stand_in(const char *directory)
{
    const bool is_kernel = str_equal(directory, "/") || path_within("/sys", directory) ||
                           (path_within("/dev", directory) && !path_within("/dev/shm", directory));
    return !is_kernel && access(directory, W_OK) == 0;
}

static StagedDirectory *directory_for(Stage *stage, const char *path)
{
    for (size_t i = 0; i < stage->directories.count; i++) {
        if (str_equal(stage->directories.items[i].path, path)) {
            return &stage->directories.items[i];
        }
    }
    VECTOR_PUSH(stage->arena, &stage->directories, (StagedDirectory){.path = path});
    return &stage->directories.items[stage->directories.count - 1];
}

/* Takes the entries that need a stand-in out of the view. */
static void choose_names(Stage *stage, FsView *view)
{
    size_t kept = 0;
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry entry = view->entries.items[i];
        const bool is_single = entry.access == VIEW_WRITE &&
                               (entry.shape == SHAPE_FILE || entry.shape == SHAPE_MISSING);
        const char *parent = is_single ? existing_parent(stage->arena, entry.path) : NULL;
        if (parent && can_stand_in(parent)) {
            VECTOR_PUSH(stage->arena, &directory_for(stage, parent)->names,
                        (StagedName){.path = entry.path, .existed = entry.shape == SHAPE_FILE});
        } else if (entry.shape != SHAPE_MISSING) {
            view->entries.items[kept++] = entry;
        }
    }
    view->entries.count = kept;
}

/* A hard link lets writes in place reach the host at once, and costs nothing for a large file. */
static bool stage_file(const StagedDirectory *directory, StagedName *name, Error *error)
{
    const char *leaf = path_name(name->path);
    AUTO_CLOSE int from = scratch_open_directory(directory->path);
    AUTO_CLOSE int to = from < 0 ? -1 : scratch_open_directory(directory->stand_in);
    return (to >= 0 && fstatat(from, leaf, &name->original, AT_SYMLINK_NOFOLLOW) == 0 &&
            (linkat(from, leaf, to, leaf, 0) == 0 || tree_copy(from, leaf, to, leaf)) &&
            fstatat(to, leaf, &name->staged, AT_SYMLINK_NOFOLLOW) == 0) ||
           error_errno(error, "cannot stage %s", name->path);
}

static bool is_staged(const Stage *stage, const char *path)
{
    for (size_t i = 0; i < stage->directories.count; i++) {
        const StagedDirectory *directory = &stage->directories.items[i];
        for (size_t j = 0; j < directory->names.count; j++) {
            if (str_equal(directory->names.items[j].path, path)) {
                return true;
            }
        }
    }
    return false;
}

/* What the command could see in the directory stays in sight, entry by entry. */
static bool show_siblings(Stage *stage, StagedDirectory *directory, FsView *view, Error *error)
{
    Arena *arena = stage->arena;
    const ViewEntry *found = view_at(view, directory->path);
    if (!found || found->origin < ORIGIN_PRIVATE || found->access == VIEW_HIDDEN) {
        return true;
    }
    const ViewEntry around = *found;
    if (around.origin == ORIGIN_PRIVATE && !str_equal(around.path, directory->path)) {
        return true; /* the host's directory covers a private one of the same name */
    }
    const char *source = around.origin == ORIGIN_HOST ? directory->path : around.source;
    directory->home_for_others = around.origin == ORIGIN_PRIVATE ? source : NULL;
    Strings names = {0};
    if (!directory_list(arena, source, &names, error)) {
        return false;
    }
    const FsView before = *view;
    for (size_t i = 0; i < names.count; i++) {
        ViewEntry sibling = around;
        sibling.layers = NULL;
        sibling.path = path_join(arena, directory->path, names.items[i]);
        sibling.source = path_join(arena, source, names.items[i]);
        sibling.shape = view_shape(sibling.source);
        if (sibling.shape != SHAPE_MISSING && !is_staged(stage, sibling.path) &&
            !str_equal(view_at(&before, sibling.path)->path, sibling.path)) {
            VECTOR_PUSH(arena, &view->entries, sibling);
        }
    }
    return true;
}

static bool set_up_directory(Stage *stage, size_t index, FsView *view, Error *error)
{
    StagedDirectory *directory = &stage->directories.items[index];
    directory->stand_in = str_format(stage->arena, "%s/%zu", stage->scratch.path, index);
    if (!directory_make(stage->arena, directory->stand_in, error) ||
        !show_siblings(stage, directory, view, error)) {
        return false;
    }
    for (size_t i = 0; i < directory->names.count; i++) {
        StagedName *name = &directory->names.items[i];
        if (name->existed && !stage_file(directory, name, error)) {
            return false;
        }
    }
    return true;
}

/* A file mounted into the private /tmp needs a file beneath it, which must not outlast the run. The
 * shared lock keeps other runs of the session from removing one that is still mounted on. */
static void note_placeholders(Stage *stage, const FsView *view)
{
    const ViewEntry *tmp = view_at(view, "/tmp");
    for (size_t i = 0; tmp && tmp->origin == ORIGIN_PRIVATE && i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (entry->origin == ORIGIN_HOST && entry->shape != SHAPE_DIRECTORY &&
            path_within("/tmp", entry->path) &&
            view_at(view, path_parent(stage->arena, entry->path)) == tmp) {
            strings_push(stage->arena, &stage->placeholders,
                         path_join(stage->arena, tmp->source, path_below("/tmp", entry->path)));
        }
    }
    if (stage->placeholders.count) {
        stage->placeholder_lock = open(tmp->source, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (flock(stage->placeholder_lock, LOCK_SH | LOCK_NB) != 0) {
            fd_close(&stage->placeholder_lock); /* they stay, and give an error when read */
        }
    }
}

Stage *stage_prepare(Arena *arena, const Host *host, FsView *view, Error *error)
{
    Stage *stage = ARENA_NEW(arena, Stage);
    *stage = (Stage){.arena = arena, .placeholder_lock = -1};
    choose_names(stage, view);
    for (size_t i = 0; i < stage->directories.count; i++) {
        if (!scratch_open(arena, host, &stage->scratch, error) ||
            !set_up_directory(stage, i, view, error)) {
            Strings unreported = {0};
            scratch_close(arena, &stage->scratch, false, &unreported);
            return NULL;
        }
    }
    for (size_t i = 0; i < stage->directories.count; i++) {
        const StagedDirectory *directory = &stage->directories.items[i];
        view_put(arena, view,
                 (ViewEntry){directory->path, directory->stand_in, VIEW_WRITE, ORIGIN_PRIVATE,
                             CAUSE_GRANT, SHAPE_DIRECTORY, NULL});
    }
    if (stage->directories.count) {
        view_sort(view);
    }
    note_placeholders(stage, view);
    return stage;
}
