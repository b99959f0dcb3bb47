#include "engine/base/file.h"

#include "engine/base/path.h"
#include "engine/base/utf8.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 8192 };

void fd_close(int *fd)
{
    const int saved = errno;
    if (*fd >= 0) {
        (void)close(*fd); /* the descriptor is gone whatever close says */
    }
    *fd = -1;
    errno = saved;
}

int fd_take(int *fd)
{
    const int taken = *fd;
    *fd = -1;
    return taken;
}

bool fd_write_all(int fd, const void *bytes, size_t length)
{
    const char *next = bytes;
    while (length) {
        const ssize_t written = write(fd, next, length);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        if (written > 0) {
            next += written;
            length -= (size_t)written;
        }
    }
    return true;
}

bool fd_read_all(int fd, size_t limit, Text *content)
{
    for (;;) {
        char chunk[READ_SIZE];
        const ssize_t length = read(fd, chunk, sizeof chunk);
        if (length < 0 && errno == EINTR) {
            continue;
        }
        if (length <= 0) {
            return length == 0;
        }
        if ((size_t)length > limit) {
            errno = EFBIG;
            return false;
        }
        limit -= (size_t)length;
        text_add_bytes(content, chunk, (size_t)length);
    }
}

size_t fd_bytes_waiting(int fd)
{
    int count = 0;
    return ioctl(fd, FIONREAD, &count) == 0 && count > 0 ? (size_t)count : 0;
}

bool fd_is_null_device(int fd)
{
    struct stat status;
    struct stat null;
    return fstat(fd, &status) == 0 && S_ISCHR(status.st_mode) && stat("/dev/null", &null) == 0 &&
           status.st_rdev == null.st_rdev;
}

bool file_read(const char *path, size_t limit, Text *content, Error *error)
{
    /* Without O_NONBLOCK, a FIFO planted under this name would hang the open. */
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        return error_errno(error, "cannot read %s", path);
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(error, "cannot read %s: it is not a regular file", path);
        errno = EINVAL;
        return false;
    }
    if (fd_read_all(fd, limit, content)) {
        return true;
    }
    if (errno == EFBIG) {
        return error_errno(error, "cannot read %s (the limit is %zu bytes)", path, limit);
    }
    return error_errno(error, "cannot read %s", path);
}

bool file_read_text(const char *path, size_t limit, Text *content, Error *error)
{
    if (!file_read(path, limit, content, error)) {
        return false;
    }
    const char *start = text_string(content);
    const size_t mark = (size_t)(utf8_skip_mark(start) - start);
    if (mark) {
        memmove(content->bytes, start + mark, content->length - mark);
        text_truncate(content, content->length - mark);
    }
    return true;
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool file_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool directory_make(Arena *arena, const char *path, Error *error)
{
    if (file_is_directory(path)) {
        return true;
    }
    if (errno == ENOENT && !directory_make(arena, path_parent(arena, path), error)) {
        return false;
    }
    if (mkdir(path, PRIVATE_DIRECTORY_MODE) == 0) {
        return true;
    }
    error_errno(error, "cannot create the directory %s", path);
    return file_is_directory(path); /* another process may have been first */
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The next name other than "." and "..". At the end NULL, with errno 0 unless reading failed. */
static const char *next_name(DIR *directory)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) {
            return NULL;
        }
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, "..")) {
            return entry->d_name;
        }
    }
}

/* Closes the directory and returns `succeeded`, with errno as it was. */
static bool close_directory(DIR *directory, bool succeeded)
{
    const int saved = errno;
    (void)closedir(directory); /* it was only read */
    errno = saved;
    return succeeded;
}

bool directory_read(Arena *arena, int fd, Strings *names)
{
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        fd_close(&fd);
        return false;
    }
    for (const char *name; (name = next_name(directory));) {
        strings_push(arena, names, str_copy(arena, name));
    }
    return close_directory(directory, errno == 0);
}

bool directory_list(Arena *arena, const char *path, Strings *names, Error *error)
{
    if (!directory_read(arena, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), names)) {
        return errno == ENOENT || error_errno(error, "cannot list %s", path);
    }
    if (names->count) {
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    }
    return true;
}

/* A command can nest directories deeper than there are descriptors. Below this depth they are
 * moved up into the top directory, and removed from there. */
enum { DEEPEST_REMOVAL = 32 };

typedef struct {
    int top;
    size_t moved;
} Removal;

static bool remove_entry(Removal *removal, int parent, const char *name, size_t depth);

static bool move_to_top(Removal *removal, int parent, const char *name)
{
    for (;;) {
        char fresh[sizeof ".removed-18446744073709551615"];
        if (snprintf(fresh, sizeof fresh, ".removed-%zu", removal->moved++) < 0) {
            return false;
        }
        if (renameat(parent, name, removal->top, fresh) == 0) {
            return true;
        }
        if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR) {
            return false;
        }
    }
}

static bool empty_directory(Removal *removal, int parent, const char *name, size_t depth)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        fd_close(&fd);
        return false;
    }
    if (depth == 0) {
        removal->top = fd;
    }
    for (const char *child; (child = next_name(directory));) {
        if (!remove_entry(removal, fd, child, depth + 1)) {
            return close_directory(directory, false);
        }
    }
    return close_directory(directory, errno == 0);
}

static bool remove_entry(Removal *removal, int parent, const char *name, size_t depth)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return errno == ENOENT;
    }
    if (!S_ISDIR(status.st_mode)) {
        return unlinkat(parent, name, 0) == 0 || errno == ENOENT;
    }
    if ((status.st_mode & S_IRWXU) != S_IRWXU &&
        fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    if (depth > DEEPEST_REMOVAL) {
        return move_to_top(removal, parent, name);
    }
    size_t moved_before = 0;
    do {
        moved_before = removal->moved;
        if (!empty_directory(removal, parent, name, depth)) {
            return errno == ENOENT;
        }
    } while (depth == 0 && removal->moved != moved_before);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT;
}

bool tree_remove(const char *path, Error *error)
{
    Removal removal = {.top = -1};
    return remove_entry(&removal, AT_FDCWD, path, 0) ||
           error_errno(error, "cannot remove %s", path);
}
