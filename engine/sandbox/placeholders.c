#include "engine/sandbox/placeholders.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/protected.h"
#include "engine/sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_MODE = 0666 };

static const char CONTENT[] = "# git's settings name this file. Bailiff keeps its place while a "
                              "command runs.\n";

/* True when the run could create it unasked. */
static bool is_exposed(Arena *arena, const RunSpec *spec, const char *path)
{
    const Places *places = spec->places;
    const CapSet *access = &spec->capabilities->access;
    const Strings writable = capset_values(arena, access, CAP_WRITE);
    const char *common = places->workspace.git_common;
    return path_within_any(&writable, path) &&
           places_classify(places, path, true) == PLACE_PROTECTED &&
           !places_cover(places, access, &(Capability){CAP_WRITE, path}) &&
           (!common || !path_within(common, path) || capset_has(access, CAP_WRITE, common));
}

/* Another run could swap an ancestor for a link meanwhile, so none is followed. */
static bool make(Arena *arena, const char *path, bool is_directory, Placeholders *placeholders)
{
    const char *parent = path_parent(arena, path);
    if (!file_exists(parent) && !make(arena, parent, true, placeholders)) {
        return false;
    }
    AUTO_CLOSE int directory = scratch_open_directory(parent);
    if (directory < 0) {
        return false;
    }
    if (is_directory) {
        const bool is_made = mkdirat(directory, path_name(path), ACCESSPERMS) == 0;
        if (is_made) {
            strings_push(arena, &placeholders->directories, path);
        }
        return is_made || errno == EEXIST;
    }
    AUTO_CLOSE int file =
        openat(directory, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    return file >= 0 ? fd_write_all(file, CONTENT, sizeof CONTENT - 1) : errno == EEXIST;
}

static bool is_placeholder_file(Arena *arena, const char *path)
{
    Text content = text_new(arena);
    return scratch_read_plain(arena, path, sizeof CONTENT, &content) &&
           str_equal(text_string(&content), CONTENT);
}

static bool hold(Arena *arena, const char *path, bool is_directory, Placeholders *placeholders,
                 Error *error)
{
    /* Where Bailiff cannot make it, the run cannot either without a chmod, and is then watched. */
    if (!file_exists(path) && !make(arena, path, is_directory, placeholders)) {
        return errno == EROFS || errno == EACCES || errno == ENOTDIR || errno == ENOSPC ||
               error_errno(error, "cannot protect %s, which git's settings name", path);
    }
    if (!is_directory && !is_placeholder_file(arena, path)) {
        return true;
    }
    AUTO_CLOSE int lock = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) == 0) {
        VECTOR_PUSH(arena, &placeholders->held, (Placeholder){path, fd_take(&lock)});
    }
    return true;
}

static bool hold_all(Arena *arena, const RunSpec *spec, const Strings *paths, bool is_directory,
                     Placeholders *placeholders, Error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = path_resolve(arena, paths->items[i]);
        /* A repository's usual hooks are seldom missing, and would take a descriptor each. */
        const bool is_usual = str_ends_with(path, "/.git/hooks") && file_exists(path);
        if (!is_usual && is_exposed(arena, spec, path) &&
            !hold(arena, path, is_directory, placeholders, error)) {
            return false;
        }
    }
    return true;
}

bool placeholders_make(Arena *arena, const RunSpec *spec, Placeholders *placeholders, Error *error)
{
    if (spec->preview || !capset_has_kind(&spec->capabilities->access, CAP_WRITE)) {
        return true;
    }
    const ProtectedPaths *found = places_protected(spec->places);
    return hold_all(arena, spec, &found->hook_directories, true, placeholders, error) &&
           hold_all(arena, spec, &found->config_files, false, placeholders, error);
}

void placeholders_spare(const Placeholders *placeholders, FsView *view)
{
    for (size_t i = 0; i < placeholders->held.count; i++) {
        for (size_t k = 0; k < view->entries.count; k++) {
            ViewEntry *entry = &view->entries.items[k];
            if (entry->cause == CAUSE_PROTECTED && entry->shape == SHAPE_FILE &&
                str_equal(entry->path, placeholders->held.items[i].path)) {
                entry->cause = CAUSE_SPARED;
            }
        }
    }
}

static void remove_entry(Arena *arena, const char *path, int flags)
{
    AUTO_CLOSE int directory = scratch_open_directory(path_parent(arena, path));
    (void)unlinkat(directory, path_name(path), flags); /* one that stays does no harm */
}

void placeholders_remove(Arena *arena, Placeholders *placeholders)
{
    Strings in_use = {0};
    for (size_t i = 0; i < placeholders->held.count; i++) {
        Placeholder *held = &placeholders->held.items[i];
        if (flock(held->lock, LOCK_EX | LOCK_NB) != 0) {
            strings_push(arena, &in_use, held->path);
        } else if (is_placeholder_file(arena, held->path)) {
            remove_entry(arena, held->path, 0);
        }
        fd_close(&held->lock);
    }
    for (size_t i = placeholders->directories.count; i-- > 0;) {
        if (!strings_contain(&in_use, placeholders->directories.items[i])) {
            remove_entry(arena, placeholders->directories.items[i], AT_REMOVEDIR);
        }
    }
}
