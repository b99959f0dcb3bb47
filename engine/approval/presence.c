#include "engine/approval/presence.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/store/database.h"

#include <fcntl.h>

static const char *lock_path(const Store *store, Arena *arena)
{
    return path_join(arena, path_parent(arena, store->path), "console.lock");
}

/* A record lock, because children do not inherit one, and it can be tested without being taken. */
int presence_announce(const Store *store, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    const char *path = lock_path(store, scratch);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, PRIVATE_FILE_MODE);
    struct flock shared = {.l_type = F_RDLCK};
    if (fd < 0 || fcntl(fd, F_SETLK, &shared) != 0) {
        error_errno(error, "cannot lock %s", path);
        return -1;
    }
    return fd_take(&fd);
}

bool presence_detect(const Store *store)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    AUTO_CLOSE int fd = open(lock_path(store, scratch), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    struct flock probe = {.l_type = F_WRLCK};
    return fd >= 0 && fcntl(fd, F_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}
