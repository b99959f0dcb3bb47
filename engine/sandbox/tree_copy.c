#include "engine/sandbox/tree_copy.h"

#include "engine/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 65536 };

static bool copy_link(int from_directory, const char *from, int to_directory, const char *to)
{
    char text[PATH_MAX] = "";
    return readlinkat(from_directory, from, text, sizeof text - 1) > 0 &&
           symlinkat(text, to_directory, to) == 0;
}

/* Never inlined, or its buffer would be on the stack once for each level of a tree. */
__attribute__((noinline)) static bool copy_content(int source, int target)
{
    char chunk[CHUNK_SIZE];
    ssize_t length = 0;
    do {
        length = read(source, chunk, sizeof chunk);
    } while (length > 0 && fd_write_all(target, chunk, (size_t)length));
    return length == 0;
}

static bool copy_children(int source, int target)
{
    DIR *listing = fdopendir(fcntl(source, F_DUPFD_CLOEXEC, 0));
    if (!listing) {
        return false;
    }
    const struct dirent *entry = NULL;
    do {
        errno = 0;
        entry = readdir(listing);
    } while (entry && (str_equal(entry->d_name, ".") || str_equal(entry->d_name, "..") ||
                       tree_copy(source, entry->d_name, target, entry->d_name)));
    const int cause = errno;
    (void)closedir(listing); /* it was only read */
    errno = cause;
    return !entry && cause == 0;
}

static int create(int directory, const char *name, bool is_directory)
{
    if (!is_directory) {
        return openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE_MODE);
    }
    if (mkdirat(directory, name, PRIVATE_DIRECTORY_MODE) != 0) {
        return -1;
    }
    return openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool tree_copy(int from_directory, const char *from, int to_directory, const char *to)
{
    struct stat status;
    if (fstatat(from_directory, from, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    if (S_ISLNK(status.st_mode)) {
        return copy_link(from_directory, from, to_directory, to);
    }
    const bool is_directory = S_ISDIR(status.st_mode);
    if (!is_directory && !S_ISREG(status.st_mode)) {
        return true;
    }
    AUTO_CLOSE int source =
        openat(from_directory, from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    AUTO_CLOSE int target = source < 0 ? -1 : create(to_directory, to, is_directory);
    const struct timespec times[] = {status.st_atim, status.st_mtim};
    return target >= 0 &&
           (is_directory ? copy_children(source, target) : copy_content(source, target)) &&
           fchmod(target, status.st_mode & ACCESSPERMS) == 0 && futimens(target, times) == 0;
}
