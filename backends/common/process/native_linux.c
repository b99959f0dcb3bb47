#include "backends/common/process/native.h"

#include "backends/common/process/init/sandbox_init.h"
#include "engine/base/file.h"
#include "engine/store/key.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 128 * 1024, HEXADECIMAL = 16 };

const char *const NATIVE_GAP = NULL;

bool native_sees_processes(Error *why)
{
    return access("/proc/self/stat", R_OK) == 0 ||
           error_errno(why, "limits need /proc, so mount it; cannot read /proc/self/stat");
}

static pid_t clone_init(unsigned long namespaces, int cgroup)
{
    if (cgroup >= 0) {
        struct clone_args arguments = {.flags = namespaces | CLONE_INTO_CGROUP,
                                       .cgroup = (unsigned)cgroup};
        pid_t child = (pid_t)syscall(SYS_clone3, &arguments, sizeof arguments);
        if (child >= 0) {
            return child;
        }
    }
    return (pid_t)syscall(SYS_clone, namespaces, 0, 0, 0, 0);
}

pid_t native_fork_init(unsigned long namespaces, int cgroup)
{
    signing_pause();
    const pid_t child = clone_init(namespaces, cgroup);
    signing_resume();
    return child;
}

void init_reap(pid_t init)
{
    while (waitpid(init, NULL, (int)__WCLONE) < 0 && errno == EINTR) {
    }
}

void init_reap_ended(void)
{
    /* __WCLONE matches only children that send no SIGCHLD, so the caller's own are left alone. */
    while (waitpid(-1, NULL, (int)__WCLONE | WNOHANG) > 0) {
    }
}

/* A new child often waits behind its parent, though another processor is idle and both have a
 * millisecond of work. Barring it from this one for a moment moves it. */
bool native_spread(pid_t init)
{
    cpu_set_t allowed;
    const int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return true;
    }
    cpu_set_t others = allowed;
    CPU_CLR((size_t)here, &others);
    return sched_setaffinity(init, sizeof others, &others) != 0 ||
           sched_setaffinity(init, sizeof allowed, &allowed) == 0;
}

bool native_is_init(unsigned long namespaces)
{
    return (namespaces & CLONE_NEWPID) != 0 && getpid() == 1;
}

/* The death of a namespace's init is the death of all in it. Any other init process has to outlive
 * the supervisor, to clean up. */
bool native_take_charge(bool is_init)
{
    return prctl(is_init ? PR_SET_PDEATHSIG : PR_SET_CHILD_SUBREAPER, SIGKILL) == 0;
}

/* "START-END rw-s OFFSET DEVICE INODE PATH". Shared memory without a file shows as deleted. */
static void unmap_if_shared_file(const char *line)
{
    char *rest = NULL;
    const uintptr_t start = strtoul(line, &rest, HEXADECIMAL);
    const uintptr_t end = *rest == '-' ? strtoul(rest + 1, &rest, HEXADECIMAL) : start;
    if (end > start && str_starts_with(rest, " rw-s ") && !str_ends_with(rest, " (deleted)")) {
        (void)syscall(SYS_munmap, start, end - start); /* else it goes with the process */
    }
}

void native_unmap_shared_files(void)
{
    AUTO_CLOSE int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char
        lines[4 * PATH_MAX]; /* larger than the kernel's own buffer, so each read has whole lines */
    for (ssize_t length; maps >= 0 && (length = read(maps, lines, sizeof lines - 1)) > 0;) {
        lines[length] = '\0';
        for (char *rest = lines; rest;) {
            unmap_if_shared_file(strsep(&rest, "\n"));
        }
    }
}

pid_t native_next_child(int *status)
{
    return waitpid(-1, status, WNOHANG | WUNTRACED | __WALL);
}

/* Borrowing the parent's memory until exec saves copying it. The stack is never reused, since
 * frames that end in exec leave a sanitizer's marks behind. */
pid_t native_spawn(int (*become)(void *context), void *context)
{
    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) {
        return -1;
    }
    return clone(become, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, context);
}

int native_watch_signals(const sigset_t *signals)
{
    return signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

int native_next_signal(int events, bool *typed)
{
    struct signalfd_siginfo event;
    if (read(events, &event, sizeof event) <= 0) {
        return 0;
    }
    if (event.ssi_signo == SIGINT) {
        *typed = event.ssi_code == SI_KERNEL;
    }
    return (int)event.ssi_signo;
}

bool native_message_pair(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
}

ssize_t native_receive(int socket, struct msghdr *header)
{
    return recvmsg(socket, header, MSG_CMSG_CLOEXEC);
}

int native_open_peer(int master, int flags)
{
    return ioctl(master, TIOCSPTLCK, &(int){0}) == 0 ? ioctl(master, TIOCGPTPEER, flags) : -1;
}

unsigned native_terminal_device(int fd)
{
    unsigned device = 0;
    return fd >= 0 && isatty(fd) && ioctl(fd, TIOCGDEV, &device) == 0 ? device : 0;
}

void native_terminal_path(int fd, char path[PATH_MAX])
{
    (void)snprintf(path, PATH_MAX, "/proc/self/fd/%d", fd); /* it fits */
}

ssize_t native_write_now(int fd, const void *bytes, size_t length)
{
    return pwritev2(fd, &(struct iovec){(void *)bytes, length}, 1, -1, RWF_NOWAIT);
}
