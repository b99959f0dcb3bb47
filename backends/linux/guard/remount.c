#include "backends/linux/guard/remount.h"

#include "backends/common/process/init/sandbox_init.h"
#include "backends/linux/open_exact.h"
#include "backends/linux/root_mounts.h"
#include "engine/base/file.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

/* Async-signal-safe. */
static Remount remount_inside(int mounts, const Guarded *guard)
{
    AUTO_CLOSE int owner = ioctl(mounts, NS_GET_USERNS);
    if (owner < 0 || setns(owner, CLONE_NEWUSER) != 0 || setns(mounts, CLONE_NEWNS) != 0) {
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

Remount remount_guard(int mounts, const Guarded *guard)
{
    const pid_t child = init_fork(0, -1);
    if (child == 0) {
        _exit((int)remount_inside(mounts, guard));
    }
    int status = 0;
    pid_t ended = -1;
    do {
        ended = child < 0 ? -1 : waitpid(child, &status, __WALL);
    } while (child > 0 && ended < 0 && errno == EINTR);
    return ended > 0 && WIFEXITED(status) ? (Remount)WEXITSTATUS(status) : REMOUNT_FAILED;
}
