#include "engine/base/platform.h"

#include "engine/base/file.h"

#include <copyfile.h>
#include <libproc.h>
#include <mach/vm_inherit.h>
#include <malloc/malloc.h>
#include <stdlib.h>
#include <sys/event.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <sys/wait.h>

/* From <sandbox.h>, <sys/xattr.h> and <sys/ptrace.h>, which only Apple's own SDK has. */
int sandbox_init(const char *profile, uint64_t flags, char **error_path);
ssize_t fgetxattr(int fd, const char *name, void *value, size_t size, uint32_t position,
                  int options);
int ptrace(int request, pid_t pid, caddr_t address, int data);
enum { DENY_ATTACH = 31 };

enum { FIFO_CHECK_MS = 1000, MICROSECONDS_PER_SECOND = 1000000 };

bool platform_own_path(char path[PATH_MAX])
{
    return proc_pidpath(getpid(), path, PATH_MAX) > 0;
}

const char *platform_own_program(char room[PATH_MAX])
{
    return platform_own_path(room) ? room : "";
}

static bool watch_exit(int queue, pid_t pid)
{
    const struct kevent watch = {
        .ident = (uintptr_t)pid, .filter = EVFILT_PROC, .flags = EV_ADD, .fflags = NOTE_EXIT};
    return kevent(queue, &watch, 1, NULL, 0, NULL) == 0;
}

/* Writes its id to `ready` once it watches both, and ends with the first of them. */
static _Noreturn void become_watcher(pid_t parent, pid_t child, int number, int ready)
{
    sigset_t all;
    sigfillset(&all);
    if (sigprocmask(SIG_SETMASK, &all, NULL) != 0 || setsid() < 0 || dup2(ready, 0) != 0) {
        _exit(EXIT_FAILURE);
    }
    closefrom(1);
    const pid_t self = getpid();
    const int queue = kqueue();
    if (queue < 0 || !watch_exit(queue, child) || !watch_exit(queue, parent) ||
        !fd_write_all(0, &self, sizeof self)) {
        _exit(EXIT_FAILURE);
    }
    struct kevent ended;
    if (TEMP_FAILURE_RETRY(kevent(queue, NULL, 0, &ended, 1, NULL)) != 1 ||
        ended.ident == (uintptr_t)parent) {
        (void)kill(child, number); /* it may have just gone too */
    }
    _exit(EXIT_SUCCESS);
}

/* The kernel has no such signal, so a process waits to send it. That one is a grandchild, so that
 * the caller never finds it among its children. */
bool platform_tie_to_parent(int number, Tie *tie)
{
    const pid_t parent = getppid();
    const pid_t self = getpid();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    AUTO_CLOSE int ready = ends[0];
    const pid_t between = fork();
    if (between == 0) {
        if (fork() == 0) {
            become_watcher(parent, self, number, ends[1]);
        }
        _exit(EXIT_SUCCESS);
    }
    fd_close(&ends[1]);
    if (between < 0) {
        return false;
    }
    (void)TEMP_FAILURE_RETRY(waitpid(between, NULL, 0)); /* the pipe says how it went */
    pid_t watcher = 0;
    if (TEMP_FAILURE_RETRY(read(ready, &watcher, sizeof watcher)) != sizeof watcher) {
        errno = ESRCH;
        return false;
    }
    if (tie != NULL) {
        tie->watcher = watcher;
    }
    return true;
}

bool platform_untie(const Tie *tie)
{
    return tie->watcher > 0 && kill(tie->watcher, SIGKILL) == 0;
}

bool platform_adopt_orphans(void)
{
    errno = ENOTSUP;
    return false;
}

bool platform_name_process(const char *name)
{
    (void)name;
    errno = ENOTSUP;
    return false;
}

/* Only the soft limit, which a command that inherits it may raise again. */
bool platform_hide_memory(void)
{
    struct rlimit core;
    if (getrlimit(RLIMIT_CORE, &core) != 0) {
        return false;
    }
    core.rlim_cur = 0;
    return setrlimit(RLIMIT_CORE, &core) == 0 && ptrace(DENY_ATTACH, 0, NULL, 0) == 0;
}

bool platform_keep_from_children(void *mapping, size_t size)
{
    return minherit(mapping, size, VM_INHERIT_NONE) == 0;
}

/* Memory, clocks, open pipes and exit need no permission. */
bool platform_confine(void)
{
    char *complaint = NULL; /* on failure the process ends, so it is not freed */
    return sandbox_init("(version 1)(deny default)", 0, &complaint) == 0;
}

bool platform_mapped_bytes(Arena *arena, size_t *bytes)
{
    (void)arena;
    struct proc_taskinfo task = {0};
    const int size = proc_pidinfo(getpid(), PROC_PIDTASKINFO, 0, &task, sizeof task);
    *bytes = task.pti_virtual_size;
    return size == sizeof task;
}

bool platform_describe_process(Arena *arena, int64_t pid, Process *process)
{
    struct proc_bsdinfo details;
    if (proc_pidinfo((int)pid, PROC_PIDTBSDINFO, 0, &details, sizeof details) != sizeof details) {
        return false;
    }
    *process = (Process){
        .name = str_copy_n(arena, details.pbi_comm, strnlen(details.pbi_comm, MAXCOMLEN)),
        .parent = details.pbi_ppid,
        .start_time = (int64_t)((details.pbi_start_tvsec * MICROSECONDS_PER_SECOND) +
                                details.pbi_start_tvusec),
    };
    return true;
}

/* The kernel gives the count, the program's path, padding, and then the words. */
bool platform_process_arguments(Arena *arena, int64_t pid, Strings *arguments)
{
    int name[] = {CTL_KERN, KERN_PROCARGS2, (int)pid};
    int count = 0;
    size_t size = 0;
    if (sysctl(name, COUNT_OF(name), NULL, &size, NULL, 0) != 0) {
        return false;
    }
    char *bytes = arena_alloc(arena, size + 1);
    if (sysctl(name, COUNT_OF(name), bytes, &size, NULL, 0) != 0 || size < sizeof count) {
        return false;
    }
    bytes[size] = '\0';
    memcpy(&count, bytes, sizeof count);
    size_t at = sizeof count + strlen(bytes + sizeof count);
    while (at < size && !bytes[at]) {
        at++;
    }
    for (; count > 0 && at < size; count--, at += strlen(bytes + at) + 1) {
        strings_push(arena, arguments, bytes + at);
    }
    return true;
}

bool platform_take_signal(int number)
{
    sigset_t pending;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    int taken = 0;
    return sigpending(&pending) == 0 && sigismember(&pending, number) &&
           sigwait(&only, &taken) == 0;
}

int64_t platform_fifo_check_ms(void)
{
    return FIFO_CHECK_MS;
}

int platform_unnamed_file(const char *label)
{
    char directory[PATH_MAX];
    char path[PATH_MAX];
    const size_t size = confstr(_CS_DARWIN_USER_TEMP_DIR, directory, sizeof directory);
    if (size == 0) {
        return -1;
    }
    if (size > sizeof directory ||
        snprintf(path, sizeof path, "%s/bailiff-%s-XXXXXX", directory, label) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    AUTO_CLOSE int fd = mkostemp(path, O_CLOEXEC);
    return fd >= 0 && unlink(path) == 0 ? fd_take(&fd) : -1;
}

int platform_nameable_file(int directory, const char *path, mode_t mode)
{
    (void)directory;
    (void)path;
    (void)mode;
    errno = ENOTSUP;
    return -1;
}

bool platform_name_file(int fd, int directory, const char *name)
{
    (void)fd;
    (void)directory;
    (void)name;
    errno = ENOTSUP;
    return false;
}

bool platform_stat_entry(int directory, const char *name, struct stat *status)
{
    return (str_equal(name, ".") ? fstat(directory, status)
                                 : fstatat(directory, name, status, AT_SYMLINK_NOFOLLOW)) == 0;
}

ssize_t platform_attribute(int fd, const char *name, void *value, size_t size)
{
    return fgetxattr(fd, name, value, size, 0, 0);
}

bool platform_copy_attributes(int source, int target)
{
    return fcopyfile(source, target, NULL, COPYFILE_ACL | COPYFILE_XATTR) == 0 || errno == ENOTSUP;
}

size_t platform_block_size(void *block)
{
    return malloc_size(block);
}
