#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/sandbox/direct.h"
#include "engine/sandbox/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_SEARCH = 16 };

static bool has_other_names(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 1;
}

const char *direct_why_closed(const Places *places, const char *path)
{
    switch (places_classify(places, path, false)) {
    case PLACE_OWN:
        return "is Bailiff's own";
    case PLACE_DENIED:
        return "is in paths.deny";
    case PLACE_SENSITIVE:
        return has_other_names(path) ? "is a sensitive path, or a hard link to one"
                                     : "is a sensitive path";
    default:
        return NULL;
    }
}

static bool is_same_file(const struct stat *left, const struct stat *right)
{
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

static bool tree_holds(Arena *arena, const char *path, const struct stat *file, int depth)
{
    struct stat status;
    if (lstat(path, &status) != 0) {
        return false;
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Strings names = {0};
    Error unlistable;
    if (!S_ISDIR(status.st_mode) || !depth || !directory_list(scratch, path, &names, &unlistable)) {
        return is_same_file(&status, file);
    }
    for (size_t i = 0; i < names.count; i++) {
        if (tree_holds(scratch, path_join(scratch, path, names.items[i]), file, depth - 1)) {
            return true;
        }
    }
    return false;
}

/* Package managers fill projects with hard links, so having a second name is no reason to refuse a
 * file. Having a closed one is. */
static bool has_closed_name(Arena *arena, const Places *places, const struct stat *file)
{
    const char *root = places->workspace.root;
    Strings globs = {0};
    Strings paths = {0};
    strings_extend(arena, &globs, &places->sensitive);
    strings_extend(arena, &globs, &places->denied);
    for (size_t i = 0; i < globs.count; i++) {
        path_glob_expand(arena, globs.items[i], root, &paths);
    }
    for (size_t i = 0; i < paths.count; i++) {
        if (direct_why_closed(places, paths.items[i]) &&
            tree_holds(arena, paths.items[i], file, DEEPEST_SEARCH)) {
            return true;
        }
    }
    /* Below Bailiff's own files lie only the sandboxes' caches. */
    for (size_t i = 0; i < places->own.count; i++) {
        if (tree_holds(arena, places->own.items[i], file, 1)) {
            return true;
        }
    }
    return false;
}

/* Looks before opening, since opening a device can act on it, and again at what was opened. */
static int open_regular(Arena *arena, const char *path, struct stat *status, Error *error)
{
    const char *name = *path_name(path) ? path_name(path) : ".";
    AUTO_CLOSE int directory = scratch_open_directory(path_parent(arena, path));
    AUTO_CLOSE int fd = -1;
    bool found = directory >= 0 && fstatat(directory, name, status, AT_SYMLINK_NOFOLLOW) == 0;
    if (found && S_ISREG(status->st_mode)) {
        fd = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
        found = fd >= 0 && fstat(fd, status) == 0;
    }
    if (!found) {
        error_errno(error, "cannot read %s", path);
        return -1;
    }
    if (!S_ISREG(status->st_mode)) {
        error_set(error, "cannot read %s: it is not a regular file", path);
        return -1;
    }
    return fd_take(&fd);
}

bool direct_read(const Places *places, const char *path, size_t limit, Text *content, Error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = open_regular(content->arena, path, &status, error);
    if (fd < 0) {
        return false;
    }
    if (status.st_nlink > 1 && has_closed_name(content->arena, places, &status)) {
        return error_set(error, "cannot read %s: it is a hard link to a closed file", path);
    }
    if (fd_read_all(fd, limit, content)) {
        return true;
    }
    return errno == EFBIG
               ? error_set(error, "cannot read %s: it is above the limit of %zu bytes", path, limit)
               : error_errno(error, "cannot read %s", path);
}

static const char *type_name(mode_t mode)
{
    if (S_ISREG(mode)) {
        return "file";
    }
    if (S_ISDIR(mode)) {
        return "directory";
    }
    return S_ISLNK(mode) ? "link" : "other";
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const DirectEntry *)left)->name, ((const DirectEntry *)right)->name);
}

static void close_listing(DIR **listing)
{
    if (*listing) {
        (void)closedir(*listing); /* nothing was written */
    }
}

static DIR *open_listing(const char *path)
{
    AUTO_CLOSE int base = scratch_open_directory(path);
    AUTO_CLOSE int fd = base < 0 ? -1 : openat(base, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (listing) {
        fd = -1; /* the listing owns it */
    }
    return listing;
}

bool direct_list(Arena *arena, const Places *places, const char *path, DirectEntries *entries,
                 Error *error)
{
    __attribute__((cleanup(close_listing))) DIR *listing = open_listing(path);
    while (listing) {
        errno = 0;
        const struct dirent *found = readdir(listing);
        struct stat status;
        if (!found) {
            break;
        }
        if (str_equal(found->d_name, ".") || str_equal(found->d_name, "..") ||
            fstatat(dirfd(listing), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            continue;
        }
        const char *name = str_copy(arena, found->d_name);
        const bool sized =
            S_ISREG(status.st_mode) && !direct_why_closed(places, path_join(arena, path, name));
        VECTOR_PUSH(arena, entries,
                    (DirectEntry){name, type_name(status.st_mode), sized ? status.st_size : -1});
    }
    if (!listing || errno) {
        return error_errno(error, "cannot list %s", path);
    }
    if (entries->count) {
        qsort(entries->items, entries->count, sizeof(DirectEntry), compare_entries);
    }
    return true;
}
