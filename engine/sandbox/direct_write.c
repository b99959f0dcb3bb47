#include "engine/base/draft.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/direct.h"
#include "engine/sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Before the umask. */
enum { NEW_FILE_MODE = 0666, NEW_DIRECTORY_MODE = 0777 };

/* Notes in `made` each directory that it makes, outermost first. -1 and errno on failure. */
static int open_or_make_directory(Arena *arena, const char *path, Strings *made)
{
    const int existing = scratch_open_directory(path);
    if (existing >= 0 || errno != ENOENT || str_equal(path, "/")) {
        return existing;
    }
    AUTO_CLOSE int parent = open_or_make_directory(arena, path_parent(arena, path), made);
    if (parent < 0) {
        return -1;
    }
    if (mkdirat(parent, path_name(path), NEW_DIRECTORY_MODE) == 0) {
        strings_push(arena, made, path);
    } else if (errno != EEXIST) {
        return -1;
    }
    return openat(parent, path_name(path), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_directories(Arena *arena, const Strings *made)
{
    for (size_t i = made->count; i-- > 0;) {
        AUTO_CLOSE int parent = scratch_open_directory(path_parent(arena, made->items[i]));
        if (parent < 0 || unlinkat(parent, path_name(made->items[i]), AT_REMOVEDIR) != 0) {
            return; /* someone else has begun to use it */
        }
    }
}

/* Set-id bits are dropped, as they are by any write. Only root can give a file away, so for others
 * it becomes their own, as it does in an editor. */
static bool inherit_attributes(int fd, const struct stat *old)
{
    const bool owned = fchown(fd, old->st_uid, old->st_gid) == 0 ||
                       fchown(fd, (uid_t)-1, old->st_gid) == 0 || errno == EPERM || errno == EINVAL;
    return owned && fchmod(fd, old->st_mode & ACCESSPERMS) == 0;
}

/* Some file systems cannot sync a directory, and the file has landed by now in any case. */
static void sync_directory(int directory)
{
    AUTO_CLOSE int fd = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        (void)fsync(fd);
    }
}

static bool replace_in(Arena *arena, int directory, const char *path, const Text *content,
                       Error *error)
{
    const char *name = path_name(path);
    struct stat old;
    const bool exists = fstatat(directory, name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return error_set(error, "cannot write %s: it is not a regular file", path);
    }
    /* A rename would replace a read-only file without complaint. */
    if (exists ? faccessat(directory, name, W_OK, 0) != 0 : errno != ENOENT) {
        return error_errno(error, "cannot write %s", path);
    }
    const char *temporary = path_name(scratch_name_beside(arena, "/.bailiff", "write"));
    Draft draft;
    const bool written =
        draft_open(&draft, directory, temporary, exists ? PRIVATE_FILE_MODE : NEW_FILE_MODE) &&
        fd_write_all(draft.fd, text_string(content), content->length) &&
        (!exists || inherit_attributes(draft.fd, &old)) && fsync(draft.fd) == 0 &&
        draft_publish(&draft, name, true);
    draft_close(&draft);
    if (!written) {
        return error_errno(error, "cannot write %s", path);
    }
    sync_directory(directory);
    return true;
}

bool direct_write(Arena *arena, const char *path, const Text *content, Error *error)
{
    /* Signals wait, so that none strands the temporary file. The masks cannot fail to be set. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    Strings made = {0};
    AUTO_CLOSE int directory = open_or_make_directory(arena, path_parent(arena, path), &made);
    const bool written = directory >= 0 ? replace_in(arena, directory, path, content, error)
                                        : error_errno(error, "cannot write %s", path);
    if (!written) {
        remove_directories(arena, &made);
    }
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return written;
}
