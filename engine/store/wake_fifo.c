#include "engine/store/wake_fifo.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW };

int bell_hold(Arena *arena, const char *path, Error *error)
{
    if (mkfifo(path, PRIVATE_FILE_MODE) != 0) {
        bell_remove(path); /* left by a process that died before it committed */
        if (!directory_make(arena, path_parent(arena, path), error)) {
            return -1;
        }
        if (mkfifo(path, PRIVATE_FILE_MODE) != 0) {
            error_errno(error, "cannot create %s", path);
            return -1;
        }
    }
    /* As a writer too, or it would poll as hung up for ever after the first ring. */
    const int fd = open(path, O_RDWR | OPEN_FLAGS);
    if (fd < 0) {
        error_errno(error, "cannot open %s", path);
    }
    return fd;
}

bool bell_quiet(int fd)
{
    char rings[PIPE_BUF];
    bool rung = false;
    for (ssize_t count = sizeof rings; count == sizeof rings;) {
        count = read(fd, rings, sizeof rings);
        rung = rung || count > 0;
    }
    return rung;
}

void bell_remove(const char *path)
{
    (void)unlink(path); /* one that stays counts as abandoned */
}

int bell_observe(const char *path)
{
    return open(path, O_WRONLY | OPEN_FLAGS);
}

bool bell_is_abandoned(const char *path)
{
    AUTO_CLOSE int fd = bell_observe(path);
    return fd < 0 && (errno == ENXIO || errno == ENOENT);
}

bool bell_say(const char *path, char word)
{
    /* As a reader too, so that the holder's death cannot raise SIGPIPE here. */
    AUTO_CLOSE int fd = open(path, O_RDWR | OPEN_FLAGS);
    return fd >= 0 && TEMP_FAILURE_RETRY(write(fd, &word, 1)) == 1;
}

void bell_ring(const char *path)
{
    (void)bell_say(path, 0); /* only a full FIFO refuses, and that one is ringing already */
}

void bell_ring_all(Arena *arena, const char *directory)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Strings names = {0};
    Error unreported; /* the caller's change is made, whether or not anyone hears of it */
    if (!directory_list(scratch, directory, &names, &unreported)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(scratch, directory, names.items[i]);
        if (bell_is_abandoned(path)) {
            bell_remove(path);
        } else {
            bell_ring(path);
        }
    }
}
