#include "engine/sandbox/cache_lock.h"

#include "engine/base/file.h"
#include "engine/sandbox/scratch.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { MOST_ATTEMPTS = 8 };

/* False too when the directory went while the lock was awaited. */
static bool lock_in_place(int fd, const char *directory, int operation)
{
    struct stat held;
    struct stat named;
    return fd >= 0 && flock(fd, operation) == 0 && fstat(fd, &held) == 0 &&
           stat(directory, &named) == 0 && held.st_ino == named.st_ino;
}

int cache_hold(Arena *arena, const char *directory)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (lock_in_place(fd, directory, LOCK_SH)) {
            return fd_take(&fd);
        }
        Error unreported;
        if (!directory_make(arena, directory, &unreported)) {
            break;
        }
    }
    return -1;
}

bool cache_remove_if_idle(Arena *arena, const char *directory, Error *error)
{
    AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (!lock_in_place(fd, directory, LOCK_EX | LOCK_NB)) {
        return true;
    }
    /* Moved first, so that no run waits for the removal or finds half a cache. A full disk may
     * refuse even that. */
    const char *aside = scratch_name_beside(arena, directory, "removed");
    if (rename(directory, aside) != 0) {
        return tree_remove(directory, error);
    }
    fd_close(&fd);
    return tree_remove(aside, error);
}
