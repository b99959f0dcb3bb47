#include "engine/sandbox/scratch.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    KEPT_SECONDS = 7 * 24 * 60 * 60,
    LONGEST_KEPT_NAME = 200, /* leaves room for a suffix within NAME_MAX */
};

static const char KEPT_MARK[] = "kept";
static const char ADOPTED_MARK[] = "adopted"; /* a link, relative to the state directory */

bool scratch_claim_own(Arena *arena, const RunSpec *spec, Error *error)
{
    const Strings writable = capset_values(arena, &spec->capabilities->access, CAP_WRITE);
    const Strings *own = &spec->places->own;
    for (size_t i = 0; i < own->count; i++) {
        /* Behind a directory that cannot be entered, the view closes that directory instead. */
        if (path_within_any(&writable, own->items[i]) && !file_exists(own->items[i]) &&
            errno != EACCES && !directory_make(arena, own->items[i], error)) {
            return false;
        }
    }
    return true;
}

bool scratch_make_private(Arena *arena, const FsView *view, Error *error)
{
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (entry->origin == ORIGIN_PRIVATE && !directory_make(arena, entry->source, error)) {
            return false;
        }
    }
    return true;
}

static int open_locked(const char *directory, int operation)
{
    AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, operation)) == 0 ? fd_take(&fd) : -1;
}

static bool is_still_kept(int directory)
{
    struct stat status;
    return fstatat(directory, KEPT_MARK, &status, 0) == 0 &&
           time(NULL) - status.st_mtime < KEPT_SECONDS;
}

static const char *parent_of_all(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "scratch");
}

static bool remove_adopted(Arena *arena, const Host *host, int abandoned, Error *error)
{
    char relative[PATH_MAX] = "";
    return readlinkat(abandoned, ADOPTED_MARK, relative, sizeof relative - 1) <= 0 ||
           tree_remove(str_format(arena, "%s/%s", host->state_directory, relative), error);
}

/* A failure here is left for the next run to try again. */
static void sweep(Arena *arena, const Host *host, const char *parent)
{
    Strings names = {0};
    Error ignored;
    const bool listed = directory_list(arena, parent, &names, &ignored);
    for (size_t i = 0; listed && i < names.count; i++) {
        const char *path = path_join(arena, parent, names.items[i]);
        AUTO_CLOSE int abandoned = open_locked(path, LOCK_EX | LOCK_NB);
        if (abandoned >= 0 && !is_still_kept(abandoned) &&
            remove_adopted(arena, host, abandoned, &ignored) && !tree_remove(path, &ignored)) {
            continue; /* one stubborn directory must not keep the others */
        }
    }
}

void scratch_sweep(Arena *arena, const Host *host)
{
    const char *parent = parent_of_all(arena, host);
    AUTO_CLOSE int turn = open_locked(parent, LOCK_EX | LOCK_NB); /* its holder sweeps too */
    if (turn >= 0) {
        sweep(arena, host, parent);
    }
}

bool scratch_adopt(Arena *arena, const Host *host, const Scratch *scratch, const char *directory,
                   Error *error)
{
    const char *mark = path_join(arena, scratch->path, ADOPTED_MARK);
    return symlink(path_below(host->state_directory, directory), mark) == 0 ||
           error_errno(error, "cannot create %s", mark);
}

bool scratch_open(Arena *arena, const Host *host, Scratch *scratch, Error *error)
{
    if (scratch->path) {
        return true;
    }
    const char *parent = parent_of_all(arena, host);
    if (!directory_make(arena, parent, error)) {
        return false;
    }
    /* Held so that no other run sweeps the new directory before it is locked. */
    AUTO_CLOSE int turn = open_locked(parent, LOCK_EX);
    if (turn < 0) {
        return error_errno(error, "cannot lock %s", parent);
    }
    sweep(arena, host, parent);
    char *path = str_format(arena, "%s/XXXXXX", parent);
    scratch->lock = mkdtemp(path) ? open_locked(path, LOCK_EX) : -1;
    if (scratch->lock < 0) {
        return error_errno(error, "cannot create a directory in %s", parent);
    }
    scratch->path = path;
    return true;
}

void scratch_close(Arena *arena, Scratch *scratch, bool keep, Strings *notes)
{
    if (!scratch->path) {
        return;
    }
    Error error;
    const bool done =
        keep ? directory_make(arena, path_join(arena, scratch->path, KEPT_MARK), &error)
             : tree_remove(scratch->path, &error);
    if (!done) {
        strings_push(arena, notes, str_copy(arena, error.message));
    }
    fd_close(&scratch->lock);
    scratch->path = NULL;
}

const char *scratch_name_beside(Arena *arena, const char *path, const char *label)
{
    const char *name = str_format(arena, "%.*s.%s-%08x", LONGEST_KEPT_NAME, path_name(path), label,
                                  randombytes_random());
    return path_join(arena, path_parent(arena, path), name);
}

int scratch_open_directory(const char *path)
{
    AUTO_CLOSE int directory = open("/", O_PATH | O_CLOEXEC);
    for (path += strspn(path, "/"); directory >= 0 && *path; path += strspn(path, "/")) {
        char name[NAME_MAX + 1] = "";
        const size_t length = strcspn(path, "/");
        if (length > NAME_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        memcpy(name, path, length);
        path += length;
        const int next = openat(directory, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        fd_close(&directory);
        directory = next;
    }
    return fd_take(&directory);
}

bool scratch_read_plain(Arena *arena, const char *path, size_t limit, Text *content)
{
    AUTO_CLOSE int directory = scratch_open_directory(path_parent(arena, path));
    if (directory < 0) {
        return false;
    }
    AUTO_CLOSE int fd = openat(directory, path_name(path),
                               O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_uid == geteuid() && status.st_nlink == 1 && fd_read_all(fd, limit, content);
}

bool scratch_rename(int from_directory, const char *from, int to_directory, const char *to)
{
    if (renameat2(from_directory, from, to_directory, to, RENAME_NOREPLACE) == 0) {
        return true;
    }
    if (errno != EINVAL) {
        return false;
    }
    /* Some network filesystems lack the flag. */
    struct stat status;
    if (fstatat(to_directory, to, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        errno = EEXIST;
        return false;
    }
    return renameat(from_directory, from, to_directory, to) == 0;
}
