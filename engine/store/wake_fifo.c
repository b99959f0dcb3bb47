#include "engine/store/wake_fifo.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW };

int wake_fifo_create(Arena *arena, const char *path, Error *error)
{
    if (mkfifo(path, PRIVATE_FILE_MODE) != 0) {
        wake_fifo_remove(path); /* left by a process that died before it committed */
        if (!directory_make(arena, path_parent(arena, path), error)) {
            return -1;
        }
        if (mkfifo(path, PRIVATE_FILE_MODE) != 0) {
            error_errno(error, "cannot create %s", path);
            return -1;
        }
    }
    /* As a writer too, or it would poll as hung up for ever after the first notification. */
    const int fd = open(path, O_RDWR | OPEN_FLAGS);
    if (fd < 0) {
        error_errno(error, "cannot open %s", path);
    }
    return fd;
}

bool wake_fifo_drain(int fd)
{
    char bytes[PIPE_BUF];
    bool woken = false;
    for (ssize_t count = sizeof bytes; count == sizeof bytes;) {
        count = read(fd, bytes, sizeof bytes);
        woken = woken || count > 0;
    }
    return woken;
}

void wake_fifo_remove(const char *path)
{
    (void)unlink(path); /* one that stays counts as abandoned */
}

int wake_fifo_observe(const char *path)
{
    return open(path, O_WRONLY | OPEN_FLAGS);
}

bool wake_fifo_is_abandoned(const char *path)
{
    AUTO_CLOSE int fd = wake_fifo_observe(path);
    return fd < 0 && (errno == ENXIO || errno == ENOENT);
}

bool wake_fifo_send(const char *path, char word)
{
    /* As a reader too, so that the holder's death cannot raise SIGPIPE here. */
    AUTO_CLOSE int fd = open(path, O_RDWR | OPEN_FLAGS);
    return fd >= 0 && TEMP_FAILURE_RETRY(write(fd, &word, 1)) == 1;
}

void wake_fifo_notify(const char *path)
{
    (void)wake_fifo_send(path, 0); /* only a full FIFO refuses, and that one is readable already */
}

void wake_fifo_notify_all(Arena *arena, const char *directory)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Strings names = {0};
    Error unreported; /* the caller's change is made, whether or not anyone hears of it */
    if (!directory_list(scratch, directory, &names, &unreported)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(scratch, directory, names.items[i]);
        if (wake_fifo_is_abandoned(path)) {
            wake_fifo_remove(path);
        } else {
            wake_fifo_notify(path);
        }
    }
}
