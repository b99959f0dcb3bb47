#include "backends/linux/namespaces.h"

#include "backends/process/channel.h"
#include "backends/process/keeper.h"
#include "engine/base/file.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HELPER_STACK_SIZE = 64 * 1024, STACK_ALIGNMENT = 16 };

/* Shared with the helper process that makes the network namespace. */
typedef struct {
    int channel;
    int namespace;
    SetupFailure failure;
} NetworkJob;

Namespaces namespaces_plan(Arena *arena)
{
    return (Namespaces){.uid_map = str_format(arena, "%u %u 1", geteuid(), geteuid()),
                        .gid_map = str_format(arena, "%u %u 1", getegid(), getegid())};
}

static bool write_setting(const char *path, const char *value, SetupFailure *failure)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 && fd_write_all(fd, value, strlen(value))) ||
           setup_failed(failure, "write", path);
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
static bool claim(const Namespaces *namespaces, SetupFailure *failure)
{
    if (!write_setting("/proc/self/uid_map", namespaces->uid_map, failure) ||
        !write_setting("/proc/self/setgroups", "deny", failure) ||
        !write_setting("/proc/self/gid_map", namespaces->gid_map, failure)) {
        return false;
    }
    /* Without hidepid, the command line of the first process would be public. */
    if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, "hidepid=ptraceable") !=
        0) {
        return setup_failed(failure, "mount", "/proc");
    }
    return has_mount_calls(failure);
}

/* It shares errno with its parent, and so writes it only when the run is lost anyway. */
static int make_network(void *context)
{
    NetworkJob *job = context;
    if (unshare(CLONE_NEWNET) != 0) {
        setup_failed(&job->failure, "create a network namespace", NULL);
        return 1;
    }
    AUTO_CLOSE int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    if (handle >= 0 && ioctl(handle, SIOCSIFFLAGS, &loopback) == 0) {
        job->namespace = ioctl(handle, SIOCGSKNS);
    }
    if (job->namespace < 0) {
        setup_failed(&job->failure, "bring up the loopback interface", NULL);
        return 1;
    }
    channel_say(job->channel, REPORT_USABLE, 0);
    channel_send(job->channel, &(Message){.kind = REPORT_NETWORK}, job->namespace);
    return 0;
}

/* Each takes a millisecond or more, so they are made side by side. `root` is NULL in a probe. */
static bool enter_network_and_root(const Root *root, int channel, SetupFailure *failure)
{
    _Alignas(STACK_ALIGNMENT) char stack[HELPER_STACK_SIZE];
    NetworkJob job = {channel, -1, {"create a network namespace", NULL, EINTR}};
    pid_t helper = clone(make_network, stack + sizeof stack, CLONE_VM | CLONE_FILES, &job);
    if (helper < 0) {
        return setup_failed(failure, "start a process", NULL);
    }
    bool entered = root == NULL || root_enter(root, failure);
    keeper_reap(helper);
    AUTO_CLOSE int namespace = job.namespace;
    if (namespace < 0) {
        *failure = job.failure;
        return false;
    }
    return entered && (setns(namespace, CLONE_NEWNET) == 0 ||
                       setup_failed(failure, "enter the network namespace", NULL));
}

bool namespaces_enter(const Namespaces *namespaces, const Root *root, int channel,
                      SetupFailure *failure)
{
    return claim(namespaces, failure) && enter_network_and_root(root, channel, failure);
}

bool namespaces_probe(Arena *arena, Error *why)
{
    Namespaces namespaces = namespaces_plan(arena);
    int ends[2];
    if (!channel_open(ends)) {
        return error_errno(why, "cannot make a socket pair");
    }
    AUTO_CLOSE int channel = ends[0];
    pid_t child = keeper_fork(NAMESPACE_FLAGS, -1);
    if (child == 0) {
        SetupFailure failure;
        if (!claim(&namespaces, &failure) || !enter_network_and_root(NULL, ends[1], &failure)) {
            channel_send_failure(ends[1], &failure);
        }
        _exit(0);
    }
    fd_close(&ends[1]);
    if (child < 0) {
        return error_errno(why, "cannot create namespaces");
    }
    bool usable = channel_await_usable(channel, why) == USABILITY_CONFIRMED;
    keeper_reap(child);
    return usable;
}
