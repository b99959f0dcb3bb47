#include "backends/common/process/seccomp/watch.h"

#include "engine/base/path.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { NONE = -1, PROC_PATH_BYTES = 64, USUAL_PATH_BYTES = 256 };

typedef enum { FOLLOWS, OF_ENTRY, AT_FLAGS, OPEN_FLAGS, OPEN_HOW } Manner;

/* One path of one call: the positions of its arguments. */
typedef struct {
    int number;
    int directory;
    int path;
    TouchKind kind;
    Manner manner;
    int flags;
} PathCall;

static const PathCall CALLS[] = {
    {SYS_openat, 0, 1, TOUCH_READ, OPEN_FLAGS, 2},
    {SYS_openat2, 0, 1, TOUCH_READ, OPEN_HOW, 2},
    {SYS_newfstatat, 0, 1, TOUCH_LOOK, AT_FLAGS, 3},
    {SYS_statx, 0, 1, TOUCH_LOOK, AT_FLAGS, 2},
    {SYS_faccessat, 0, 1, TOUCH_LOOK, FOLLOWS, NONE},
    {SYS_faccessat2, 0, 1, TOUCH_LOOK, AT_FLAGS, 3},
    {SYS_chdir, NONE, 0, TOUCH_LOOK, FOLLOWS, NONE},
    {SYS_execve, NONE, 0, TOUCH_RUN, FOLLOWS, NONE},
    {SYS_execveat, 0, 1, TOUCH_RUN, FOLLOWS, NONE},
    {SYS_truncate, NONE, 0, TOUCH_CHANGE, FOLLOWS, NONE},
    {SYS_fchmodat, 0, 1, TOUCH_CHANGE, FOLLOWS, NONE},
    {SYS_unlinkat, 0, 1, TOUCH_CHANGE, OF_ENTRY, NONE},
    {SYS_mkdirat, 0, 1, TOUCH_MAKE, OF_ENTRY, NONE},
    {SYS_mknodat, 0, 1, TOUCH_MAKE, OF_ENTRY, NONE},
    {SYS_symlinkat, 1, 2, TOUCH_MAKE, OF_ENTRY, NONE},
    {SYS_linkat, 2, 3, TOUCH_MAKE, OF_ENTRY, NONE},
    {SYS_renameat, 0, 1, TOUCH_CHANGE, OF_ENTRY, NONE},
    {SYS_renameat, 2, 3, TOUCH_CREATE, OF_ENTRY, NONE},
    {SYS_renameat2, 0, 1, TOUCH_CHANGE, OF_ENTRY, NONE},
    {SYS_renameat2, 2, 3, TOUCH_CREATE, OF_ENTRY, NONE},
#ifdef SYS_open /* newer architectures have only those above */
    {SYS_open, NONE, 0, TOUCH_READ, OPEN_FLAGS, 1},
    {SYS_creat, NONE, 0, TOUCH_CREATE, FOLLOWS, NONE},
    {SYS_stat, NONE, 0, TOUCH_LOOK, FOLLOWS, NONE},
    {SYS_lstat, NONE, 0, TOUCH_LOOK, OF_ENTRY, NONE},
    {SYS_access, NONE, 0, TOUCH_LOOK, FOLLOWS, NONE},
    {SYS_chmod, NONE, 0, TOUCH_CHANGE, FOLLOWS, NONE},
    {SYS_unlink, NONE, 0, TOUCH_CHANGE, OF_ENTRY, NONE},
    {SYS_rmdir, NONE, 0, TOUCH_CHANGE, OF_ENTRY, NONE},
    {SYS_mkdir, NONE, 0, TOUCH_MAKE, OF_ENTRY, NONE},
    {SYS_symlink, NONE, 1, TOUCH_MAKE, OF_ENTRY, NONE},
    {SYS_link, NONE, 1, TOUCH_MAKE, OF_ENTRY, NONE},
    {SYS_rename, NONE, 0, TOUCH_CHANGE, OF_ENTRY, NONE},
    {SYS_rename, NONE, 1, TOUCH_CREATE, OF_ENTRY, NONE},
#endif
};

/* Waiting stands in for forking, which programs do not expect a signal to interrupt. */
static const int OTHER_CALLS[] = {SYS_connect, SYS_wait4, SYS_waitid};

typedef struct {
    Trace *trace;
    pid_t first; /* the command's own process */
    pid_t last;
} Watcher;

static bool read_path(const InterceptedCall *call, uint64_t address, char path[PATH_MAX],
                      Trace *trace)
{
    size_t length = interception_read(call, address, path, USUAL_PATH_BYTES);
    if (length == USUAL_PATH_BYTES && !memchr(path, '\0', length)) {
        length = interception_read(call, address, path, PATH_MAX);
    }
    /* Until its first exec the command shares the init process's memory, which cannot be read. */
    trace->begun = trace->begun || length;
    trace->incomplete =
        trace->incomplete || (address && !length && (trace->begun || call->number != SYS_execve));
    return memchr(path, '\0', length) && *path;
}

static void note(Trace *trace, const InterceptedCall *call, int directory, Touch touch)
{
    char link[PROC_PATH_BYTES];
    char whole[(2 * PATH_MAX) + 1];
    touch.relative = *touch.path != '/';
    if (touch.relative) {
        /* Each fits. */
        (void)(directory == AT_FDCWD
                   ? snprintf(link, sizeof link, "/proc/%d/cwd", call->thread)
                   : snprintf(link, sizeof link, "/proc/%d/fd/%d", call->thread, directory));
        const ssize_t length = readlink(link, whole, PATH_MAX);
        if (length <= 0 || *whole != '/') {
            return; /* the call fails too */
        }
        (void)snprintf(whole + length, sizeof whole - (size_t)length, "/%s", touch.path);
        touch.path = whole;
    }
    trace_add(trace, touch);
}

static TouchKind kind_of_open(uint64_t flags)
{
    if (flags & O_PATH) {
        return TOUCH_LOOK;
    }
    if (flags & O_CREAT) {
        return flags & O_EXCL ? TOUCH_DRAFT : TOUCH_CREATE;
    }
    return (flags & O_ACCMODE) == O_RDONLY ? TOUCH_READ : TOUCH_CHANGE;
}

static void note_path(Trace *trace, const InterceptedCall *call, const PathCall *form)
{
    char path[PATH_MAX];
    uint64_t flags = form->flags == NONE ? 0 : call->arguments[form->flags];
    if (!read_path(call, call->arguments[form->path], path, trace) ||
        (form->manner == OPEN_HOW &&
         interception_read(call, flags, &flags, sizeof flags) != sizeof flags)) {
        return;
    }
    Touch touch = {.path = path, .kind = form->kind, .of_entry = form->manner == OF_ENTRY};
    if (form->manner >= OPEN_FLAGS) {
        touch.kind = kind_of_open(flags);
        touch.of_entry = flags & O_NOFOLLOW;
    } else if (form->manner == AT_FLAGS) {
        touch.of_entry = flags & AT_SYMLINK_NOFOLLOW;
    }
    note(trace, call, form->directory == NONE ? AT_FDCWD : (int)call->arguments[form->directory],
         touch);
}

static void note_connect(Trace *trace, const InterceptedCall *call)
{
    struct {
        struct sockaddr_un address;
        char end; /* the path may fill its field */
    } given = {0};
    const size_t size = (socklen_t)call->arguments[2];
    if (size <= sizeof given.address &&
        interception_read(call, call->arguments[1], &given.address, size) == size &&
        given.address.sun_family == AF_UNIX && *given.address.sun_path) {
        const char *path = (const char *)&given + offsetof(struct sockaddr_un, sun_path);
        note(trace, call, AT_FDCWD, (Touch){.path = path, .kind = TOUCH_CONNECT});
    }
}

static void note_caller(Watcher *watcher, const InterceptedCall *call)
{
    Trace *trace = watcher->trace;
    watcher->first = watcher->first ? watcher->first : call->thread;
    trace->forked = trace->forked || call->number == SYS_wait4 || call->number == SYS_waitid;
    if (!trace->forked && call->thread != watcher->last) {
        char task[PROC_PATH_BYTES];
        (void)snprintf(task, sizeof task, "/proc/%d/task/%d", watcher->first, call->thread);
        trace->forked = access(task, F_OK) != 0;
    }
    watcher->last = call->thread;
}

static int observe(void *context, const InterceptedCall *call)
{
    Watcher *watcher = context;
    note_caller(watcher, call);
    if (call->number == SYS_connect) {
        note_connect(watcher->trace, call);
    }
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        if (CALLS[i].number == call->number) {
            note_path(watcher->trace, call, &CALLS[i]);
        }
    }
    return 0;
}

static void miss(void *context)
{
    const Watcher *watcher = context;
    watcher->trace->missed = true;
}

static Interest interest_in_paths(Arena *arena, Trace *trace)
{
    int *numbers = arena_array(arena, COUNT_OF(OTHER_CALLS) + COUNT_OF(CALLS), sizeof *numbers);
    size_t count = COUNT_OF(OTHER_CALLS);
    memcpy(numbers, OTHER_CALLS, sizeof OTHER_CALLS);
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        if (numbers[count - 1] != CALLS[i].number) {
            numbers[count++] = CALLS[i].number;
        }
    }
    Watcher *watcher = ARENA_NEW(arena, Watcher);
    watcher->trace = trace;
    return (Interest){
        .numbers = numbers, .count = count, .observe = observe, .context = watcher, .missed = miss};
}

Confinement watch_confine(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                          const Confinement *usual)
{
    Confinement watched = *usual;
    if (spec->trace == NULL) {
        return watched;
    }
    if (watched.gateway == NULL) {
        watched.gateway = gateway_open(arena, spec, hooks); /* only to poll the listener */
    }
    if (watched.interception == NULL) {
        watched.interception = interception_new(arena, watched.gateway);
    }
    interception_add(watched.interception, interest_in_paths(arena, spec->trace));
    if (spec->argv.count && strchr(spec->argv.items[0], '/')) {
        const char *program = path_join(arena, spec->places->host->cwd, spec->argv.items[0]);
        trace_add(spec->trace, (Touch){.path = program, .kind = TOUCH_RUN});
    }
    return watched;
}
