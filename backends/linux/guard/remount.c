#include "backends/linux/guard/remount.h"

#include "backends/common/process/init/sandbox_init.h"
#include "backends/linux/open_exact.h"
#include "backends/linux/root_mounts.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

static bool enter(int mounts)
{
    AUTO_CLOSE int owner = ioctl(mounts, NS_GET_USERNS);
    return owner >= 0 && setns(owner, CLONE_NEWUSER) == 0 && setns(mounts, CLONE_NEWNS) == 0;
}

/* Async-signal-safe. */
static Remount remount_inside(int mounts, const Guarded *guard)
{
    if (!enter(mounts)) {
        return REMOUNT_FAILED;
    }
    AUTO_CLOSE int target = open_exact(AT_FDCWD, guard->entry.path, O_NOFOLLOW);
    struct statx status;
    if (target < 0 || statx(target, "", AT_EMPTY_PATH, STATX_TYPE, &status) != 0) {
        return errno == ENOENT || errno == ENOTDIR ? REMOUNT_MISSING : REMOUNT_FAILED;
    }
    if (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) {
        return REMOUNT_NEEDLESS;
    }
    if (root_mounts_restore(&guard->entry, guard->number, target, S_ISDIR(status.stx_mode))) {
        return REMOUNT_DONE;
    }
    /* It may have been replaced once more, of which an event will tell. */
    return errno == ENOENT ? REMOUNT_MISSING : REMOUNT_FAILED;
}

static int exit_code_of(pid_t child, int on_failure)
{
    int status = 0;
    pid_t ended = -1;
    do {
        ended = child < 0 ? -1 : waitpid(child, &status, __WALL);
    } while (child > 0 && ended < 0 && errno == EINTR);
    return ended > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : on_failure;
}

Remount remount_guard(int mounts, const Guarded *guard)
{
    const pid_t child = init_fork(0, -1);
    if (child == 0) {
        _exit((int)remount_inside(mounts, guard));
    }
    return (Remount)exit_code_of(child, REMOUNT_FAILED);
}

bool closed_link_was_followed(int mounts, int64_t since_ms)
{
    const pid_t child = init_fork(0, -1);
    if (child == 0) {
        struct statx link;
        const bool keeps_time =
            enter(mounts) &&
            statx(AT_FDCWD, CLOSED_LINK, AT_SYMLINK_NOFOLLOW, STATX_ATIME, &link) == 0 &&
            (link.stx_attributes & STATX_ATTR_MOUNT_ROOT);
        _exit(!keeps_time ||
              link.stx_atime.tv_sec * MS_PER_SECOND + link.stx_atime.tv_nsec / NS_PER_MS >=
                  since_ms);
    }
    return exit_code_of(child, 1) != 0;
}
