#include "backends/linux/namespaces.h"

#include "backends/common/process/init/channel.h"
#include "backends/common/process/init/sandbox_init.h"
#include "engine/base/file.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

Namespaces namespaces_plan(Arena *arena)
{
    return (Namespaces){.uid_map = str_format(arena, "%u %u 1", geteuid(), geteuid()),
                        .gid_map = str_format(arena, "%u %u 1", getegid(), getegid())};
}

/* The kernel takes these whole or not at all. */
static bool write_setting(const char *path, const char *value, SetupFailure *failure)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 && fd_write_all(fd, value, strlen(value))) ||
           setup_failed(failure, "write", path);
}

static bool map_ids(const Namespaces *namespaces, SetupFailure *failure)
{
    return write_setting("/proc/self/uid_map", namespaces->uid_map, failure) &&
           write_setting("/proc/self/setgroups", "deny", failure) &&
           write_setting("/proc/self/gid_map", namespaces->gid_map, failure);
}

static bool raise_loopback(SetupFailure *failure)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return (fd >= 0 && ioctl(fd, SIOCSIFFLAGS, &loopback) == 0) ||
           setup_failed(failure, "bring up the loopback interface", NULL);
}

/* Called with no path, each says ENOENT unless an old kernel or a container's filter lacks it. */
static bool has_mount_calls(SetupFailure *failure)
{
    struct mount_attr change = {.attr_set = MOUNT_ATTR_RDONLY};
    if (mount_setattr(AT_FDCWD, "", 0, &change, sizeof change) != 0 && errno != ENOENT) {
        return setup_failed(failure, "call", "mount_setattr");
    }
    if (syscall(SYS_pivot_root, "", "") != 0 && errno != ENOENT) {
        return setup_failed(failure, "call", "pivot_root");
    }
    return true;
}

/* Creating namespaces proves little. AppArmor may have left them without privileges, and a
 * container that masks parts of /proc rules out mounting another. */
static bool claim(const void *namespaces, int channel, SetupFailure *failure)
{
    if (!map_ids(namespaces, failure) || !raise_loopback(failure)) {
        return false;
    }
    /* Without hidepid, the command line of the first process would be public. */
    if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, "hidepid=ptraceable") !=
        0) {
        return setup_failed(failure, "mount", "/proc");
    }
    if (!has_mount_calls(failure)) {
        return false;
    }
    AUTO_CLOSE int network = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
    if (network < 0) {
        return setup_failed(failure, "open the network namespace", NULL);
    }
    channel_say(channel, REPORT_USABLE, 0);
    channel_send(channel, &(Message){.kind = REPORT_NETWORK}, network);
    return true;
}

bool namespaces_enter(const Namespaces *namespaces, const Root *root, int channel,
                      SetupFailure *failure)
{
    if (!claim(namespaces, channel, failure) || !root_enter(root, failure)) {
        return false;
    }
    AUTO_CLOSE int mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    if (mounts < 0) {
        return setup_failed(failure, "open the mount namespace", NULL);
    }
    channel_send(channel, &(Message){.kind = REPORT_MOUNTS}, mounts);
    return true;
}

bool namespaces_probe(Arena *arena, Error *why)
{
    const Namespaces namespaces = namespaces_plan(arena);
    return init_probe(
        &(Confinement){.context = &namespaces, .namespaces = NAMESPACE_FLAGS, .enter = claim}, why);
}
