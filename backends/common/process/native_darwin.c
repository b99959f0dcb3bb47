#include "backends/common/process/native.h"

#include "backends/common/process/init/sandbox_init.h"
#include "engine/base/file.h"
#include "engine/base/platform.h"

#include <libproc.h>
#include <stdlib.h>
#include <sys/event.h>
#include <sys/wait.h>

enum { TERMINAL_NAME_SIZE = 128 }; /* what TIOCPTYGNAME writes */

const char *const NATIVE_GAP = "a process that leaves its session and is orphaned between two "
                               "samples escapes the limits, and outlives the run";

bool native_sees_processes(Error *why)
{
    return proc_listallpids(NULL, 0) > 0 ||
           error_errno(why, "limits need the list of processes, which cannot be read");
}

pid_t native_fork_init(unsigned long namespaces, int cgroup)
{
    if (namespaces != 0 || cgroup >= 0) {
        errno = ENOTSUP;
        return -1;
    }
    return fork();
}

void init_reap(pid_t init)
{
    (void)TEMP_FAILURE_RETRY(waitpid(init, NULL, 0)); /* a host's SIGCHLD handler may have it */
}

void init_reap_ended(void)
{
    /* Only an init process with namespaces is left to be reaped later. */
}

bool native_spread(pid_t init)
{
    (void)init; /* macOS places processes by itself */
    return true;
}

bool native_is_init(unsigned long namespaces)
{
    (void)namespaces;
    return false;
}

/* Orphans go to launchd. A scan finds them by the session, which the init process must lead. */
bool native_take_charge(bool is_init)
{
    (void)is_init;
    return getsid(0) == getpid();
}

/* The supervisor always waits for the init process here. */
void native_unmap_shared_files(void)
{
}

pid_t native_next_child(int *status)
{
    return waitpid(-1, status, WNOHANG | WUNTRACED);
}

pid_t native_spawn(int (*become)(void *context), void *context)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return -1;
    }
    AUTO_CLOSE int closed_by_exec = ends[0];
    const pid_t child = fork();
    if (child == 0) {
        _exit(become(context));
    }
    fd_close(&ends[1]);
    if (child > 0) {
        char nothing = 0;
        (void)TEMP_FAILURE_RETRY(read(closed_by_exec, &nothing, 1)); /* only a wait */
    }
    return child;
}

int native_watch_signals(const sigset_t *signals)
{
    AUTO_CLOSE int queue = kqueue(); /* no child inherits one */
    for (int number = 1; queue >= 0 && number < NSIG; number++) {
        const struct kevent watch = {
            .ident = (uintptr_t)number, .filter = EVFILT_SIGNAL, .flags = EV_ADD};
        if (sigismember(signals, number) && kevent(queue, &watch, 1, NULL, 0, NULL) != 0) {
            return -1;
        }
    }
    return fd_take(&queue);
}

static bool describe_self(struct proc_bsdinfo *self)
{
    return proc_pidinfo(getpid(), PROC_PIDTBSDINFO, 0, self, sizeof *self) == sizeof *self;
}

/* A queue only counts signals. Each stays pending too, unless it has been delivered since, or is
 * one that is ignored by default. Its sender is unknown, so a SIGINT counts as typed when this
 * process is in its terminal's foreground. */
int native_next_signal(int events, bool *typed)
{
    struct kevent event;
    while (kevent(events, NULL, 0, &event, 1, &(struct timespec){0}) == 1) {
        const int number = (int)event.ident;
        if (!platform_take_signal(number) && number != SIGWINCH && number != SIGCHLD) {
            continue;
        }
        if (number == SIGINT) {
            struct proc_bsdinfo self;
            *typed = describe_self(&self) && self.e_tpgid == self.pbi_pgid;
        }
        return number;
    }
    return 0;
}

static bool prepare_end(int socket)
{
    const int on = 1;
    return fcntl(socket, F_SETFD, FD_CLOEXEC) == 0 &&
           setsockopt(socket, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on) == 0;
}

/* A stream, because there is no SOCK_SEQPACKET, and datagrams do not tell when the peer goes. */
bool native_message_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return false;
    }
    if (prepare_end(ends[0]) && prepare_end(ends[1])) {
        return true;
    }
    fd_close(&ends[0]);
    fd_close(&ends[1]);
    return false;
}

ssize_t native_receive(int socket, struct msghdr *header)
{
    const ssize_t length = recvmsg(socket, header, MSG_WAITALL);
    const struct cmsghdr *attached = length > 0 ? CMSG_FIRSTHDR(header) : NULL;
    if (attached != NULL && attached->cmsg_type == SCM_RIGHTS) {
        int descriptor = -1;
        memcpy(&descriptor, CMSG_DATA(attached), sizeof descriptor);
        (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC); /* it is open, so this cannot fail */
    }
    return length;
}

int native_open_peer(int master, int flags)
{
    char name[TERMINAL_NAME_SIZE];
    if (grantpt(master) != 0 || unlockpt(master) != 0 || ioctl(master, TIOCPTYGNAME, name) != 0) {
        return -1;
    }
    return open(name, flags);
}

static bool is_device(const struct stat *status, const char *path)
{
    struct stat named;
    return S_ISCHR(status->st_mode) && stat(path, &named) == 0 && named.st_rdev == status->st_rdev;
}

unsigned native_terminal_device(int fd)
{
    struct stat status;
    if (fd < 0 || !isatty(fd) || fstat(fd, &status) != 0) {
        return 0;
    }
    if (!is_device(&status, "/dev/tty")) {
        return (unsigned)status.st_rdev;
    }
    struct proc_bsdinfo self;
    return describe_self(&self) ? self.e_tdev : 0;
}

/* By the device's own name: /dev/fd shares the open file, and /dev/tty cannot be polled. */
void native_terminal_path(int fd, char path[PATH_MAX])
{
    char name[TERMINAL_NAME_SIZE];
    const char *found = devname_r((dev_t)native_terminal_device(fd), S_IFCHR, name, sizeof name);
    (void)snprintf(path, PATH_MAX, "/dev/%s", found != NULL ? found : "tty"); /* it fits */
}

ssize_t native_write_now(int fd, const void *bytes, size_t length)
{
    (void)fd;
    (void)bytes;
    (void)length;
    errno = ENOSYS;
    return -1;
}
