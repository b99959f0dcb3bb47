#include "backends/bubblewrap/holder.h"

#include "backends/common/process/init/channel.h"
#include "backends/common/process/init/sandbox_init.h"
#include "backends/linux/open_exact.h"
#include "engine/base/file.h"

#include <limits.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { STATUS_NOT_STARTED = 127, DECIMAL = 10 };

typedef enum { NS_USER, NS_NETWORK, NS_MOUNTS, NS_PID, NS_IPC, NS_UTS, NS_COUNT } Namespace;

static const char *const NAMESPACE_FILES[NS_COUNT] = {"ns/user", "ns/net", "ns/mnt",
                                                      "ns/pid",  "ns/ipc", "ns/uts"};

bool holder_open(Holder *holder, const BwrapPlan *plan, Error *error)
{
    *holder = (Holder){.plan = plan, .argv = strings_to_array(plan->arena, &plan->argv)};
    return pipe2(holder->errors_pipe, O_CLOEXEC | O_NONBLOCK) == 0 ||
           error_errno(error, "cannot make a pipe");
}

static _Noreturn void become_bwrap(const Holder *holder, int line)
{
    /* Either may be where a standard stream was closed. */
    const int talk = fcntl(line, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int errors = fcntl(holder->errors_pipe[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    bool ready = dup2(talk, STDIN_FILENO) >= 0 && dup2(talk, STDOUT_FILENO) >= 0 &&
                 dup2(errors, STDERR_FILENO) >= 0 &&
                 close_range(STDERR_FILENO + 1, UINT_MAX, CLOSE_RANGE_CLOEXEC) == 0;
    for (size_t i = 0; ready && i < holder->plan->descriptors.count; i++) {
        ready = fcntl(holder->plan->descriptors.items[i], F_SETFD, 0) == 0;
    }
    if (ready) {
        execve(holder->argv[0], holder->argv, (char *[]){NULL});
    }
    _exit(STATUS_NOT_STARTED);
}

/* The holder's echo shows that the sandbox is complete, and the kernel signs it with its id. */
static pid_t await_holder(int line)
{
    char byte = '\n';
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))] = {0};
    struct msghdr echo = {.msg_iov = &(struct iovec){&byte, 1},
                          .msg_iovlen = 1,
                          .msg_control = control,
                          .msg_controllen = sizeof control};
    if (send(line, &byte, 1, MSG_NOSIGNAL) != 1 || recvmsg(line, &echo, 0) != 1) {
        errno = ECHILD;
        return -1;
    }
    struct ucred sender;
    memcpy(&sender, control + CMSG_LEN(0), sizeof sender);
    return sender.pid;
}

static int open_process(pid_t process)
{
    char name[sizeof "2147483647"] = "";
    char *start = name + sizeof name - 1;
    for (pid_t rest = process; rest > 0; rest /= DECIMAL) {
        *--start = (char)('0' + rest % DECIMAL);
    }
    AUTO_CLOSE int proc = open("/proc", O_PATH | O_CLOEXEC);
    return openat(proc, start, O_PATH | O_CLOEXEC);
}

static bool attach(int mount, int target)
{
    return target >= 0 && move_mount(mount, "", target, "",
                                     MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
}

/* The overlay covers the mounts in the tree, so each is mounted again in it. Where the kernel
 * refuses the overlay, the tree stays as it is. */
static bool mount_overlay(const OverlaidTree *wanted)
{
    AUTO_CLOSE int tree = open_exact(AT_FDCWD, wanted->path, O_DIRECTORY);
    AUTO_CLOSE int overlay =
        tree >= 0 && fchdir(tree) == 0 ? root_mounts_read_only_overlay(wanted->layers) : -1;
    if (overlay < 0) {
        return true;
    }
    bool mounted = attach(overlay, tree);
    for (size_t i = 0; mounted && i < wanted->mounts.count; i++) {
        AUTO_CLOSE int covered = open_exact(tree, wanted->mounts.items[i], O_NOFOLLOW);
        AUTO_CLOSE int copy =
            covered < 0
                ? -1
                : open_tree(covered, "",
                            OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH);
        AUTO_CLOSE int target =
            copy < 0 ? -1 : open_exact(overlay, wanted->mounts.items[i], O_NOFOLLOW);
        mounted = attach(copy, target);
    }
    return mounted;
}

static bool mount_link(const LinkMount *wanted)
{
    AUTO_CLOSE int link = open_tree(AT_FDCWD, wanted->link,
                                    OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_SYMLINK_NOFOLLOW);
    AUTO_CLOSE int target = link < 0 ? -1 : open_exact(AT_FDCWD, wanted->path, O_NOFOLLOW);
    return attach(link, target);
}

/* Else the init process's command line, which is the supervisor's, would be public. */
static bool hide_init(void)
{
    AUTO_CLOSE int proc = fspick(AT_FDCWD, "/proc", FSPICK_CLOEXEC);
    return proc >= 0 && fsconfig(proc, FSCONFIG_SET_STRING, "hidepid", "ptraceable", 0) == 0 &&
           fsconfig(proc, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) == 0;
}

/* What bwrap has no option for. */
static bool finish_mounts(const BwrapPlan *plan, SetupFailure *failure)
{
    if (!hide_init()) {
        return setup_failed(failure, "hide processes in", "/proc");
    }
    for (size_t i = 0; i < plan->overlaid.count; i++) {
        if (!mount_overlay(&plan->overlaid.items[i])) {
            return setup_failed(failure, "mount an overlay of", plan->overlaid.items[i].path);
        }
    }
    if (chdir("/") != 0) {
        return setup_failed(failure, "change to", "/");
    }
    for (size_t i = 0; i < plan->links.count; i++) {
        if (!mount_link(&plan->links.items[i])) {
            return setup_failed(failure, "mount", plan->links.items[i].path);
        }
    }
    /* Uid 0 owns these even without capabilities, and a chmod would show on the host. */
    for (size_t i = 0; i < plan->devices.count; i++) {
        struct mount_attr change = {.attr_set = MOUNT_ATTR_RDONLY};
        if (mount_setattr(AT_FDCWD, plan->devices.items[i], AT_RECURSIVE, &change, sizeof change) !=
            0) {
            return setup_failed(failure, "seal", plan->devices.items[i]);
        }
    }
    return plan->view == NULL || root_mounts_pin(plan->view, failure);
}

static bool is_same_namespace(int one, int other)
{
    struct stat first;
    struct stat second;
    return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_ino == second.st_ino;
}

/* For an ordinary user, bwrap mounts in one user namespace and runs the holder in a second. */
static bool join_all(const BwrapPlan *plan, const int namespaces[NS_COUNT], SetupFailure *failure)
{
    AUTO_CLOSE int owner = ioctl(namespaces[NS_MOUNTS], NS_GET_USERNS);
    bool joined = owner >= 0 && setns(owner, CLONE_NEWUSER) == 0;
    for (Namespace kind = NS_NETWORK; joined && kind < NS_COUNT; kind++) {
        joined = setns(namespaces[kind], 0) == 0;
    }
    if (!joined) {
        return setup_failed(failure, "join the namespaces of", "bwrap");
    }
    return finish_mounts(plan, failure) &&
           (is_same_namespace(owner, namespaces[NS_USER]) ||
            setns(namespaces[NS_USER], CLONE_NEWUSER) == 0 ||
            setup_failed(failure, "join the user namespace of", "bwrap"));
}

static bool join(const BwrapPlan *plan, pid_t holder, int channel, SetupFailure *failure)
{
    AUTO_CLOSE int process = open_process(holder);
    int namespaces[NS_COUNT];
    bool joined = true;
    for (Namespace kind = 0; kind < NS_COUNT; kind++) {
        namespaces[kind] = openat(process, NAMESPACE_FILES[kind], O_RDONLY | O_CLOEXEC);
        joined = joined && (namespaces[kind] >= 0 ||
                            setup_failed(failure, "open the namespaces of", "bwrap"));
    }
    joined = joined && join_all(plan, namespaces, failure);
    if (joined) {
        channel_say(channel, REPORT_USABLE, 0);
        channel_send(channel, &(Message){.kind = REPORT_NETWORK}, namespaces[NS_NETWORK]);
        channel_send(channel, &(Message){.kind = REPORT_MOUNTS}, namespaces[NS_MOUNTS]);
    }
    for (Namespace kind = 0; kind < NS_COUNT; kind++) {
        fd_close(&namespaces[kind]);
    }
    return joined;
}

/* The anchor adopts bwrap's init, whose end is that of the whole PID namespace. */
static void take_down(pid_t bwrap, int *line)
{
    fd_close(line);
    (void)kill(bwrap, SIGKILL); /* it may have ended, and is not reaped yet */
    while (waitpid(-1, NULL, __WALL) > 0) {
    }
}

/* Its copies of the supervisor's descriptors would keep streams and the channel from closing. */
static _Noreturn void be_anchor(pid_t bwrap, pid_t init, int line)
{
    if (dup2(line, STDIN_FILENO) >= 0) {
        closefrom(STDIN_FILENO + 1);
        init_reap(init);
        take_down(bwrap, &(int){STDIN_FILENO});
    }
    _exit(0);
}

static bool be_init(const BwrapPlan *plan, SetupFailure *failure)
{
    if (setsid() < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
        return setup_failed(failure, "take charge of the command's processes", NULL);
    }
    return chdir(plan->cwd) == 0 || setup_failed(failure, "change to", plan->cwd);
}

bool holder_enter(const Holder *holder, int channel, SetupFailure *failure)
{
    int ends[2];
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return setup_failed(failure, "prepare for", "bwrap");
    }
    AUTO_CLOSE int line = ends[0];
    const bool is_signed = setsockopt(line, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0;
    const pid_t bwrap = is_signed ? init_fork(0, -1) : -1;
    if (bwrap == 0) {
        become_bwrap(holder, ends[1]);
    }
    fd_close(&ends[1]);
    if (bwrap < 0) {
        return setup_failed(failure, "start", holder->argv[0]);
    }
    const pid_t process = await_holder(line);
    if (process <= 0) {
        setup_failed(failure, "start", holder->argv[0]);
    } else if (join(holder->plan, process, channel, failure)) {
        const pid_t init = init_fork(0, -1);
        if (init == 0) {
            return be_init(holder->plan, failure);
        }
        if (init > 0) {
            be_anchor(bwrap, init, line);
        }
        setup_failed(failure, "start a process", NULL);
    }
    take_down(bwrap, &line);
    return false;
}

void holder_explain(const Holder *holder, Error *error)
{
    char said[ERROR_MESSAGE_SIZE] = "";
    if (read(holder->errors_pipe[0], said, sizeof said - 1) > 0) {
        error_set(error, "%s", str_trim(holder->plan->arena, said));
    }
}

void holder_close(Holder *holder)
{
    fd_close(&holder->errors_pipe[0]);
    fd_close(&holder->errors_pipe[1]);
}
