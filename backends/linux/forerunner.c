#include "backends/linux/forerunner.h"

#include "backends/common/process/init/sandbox_init.h"
#include "backends/common/process/native.h"
#include "backends/linux/namespaces.h"
#include "backends/linux/quiet_call.h"

#include <linux/futex.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
    STACK_SIZE = 64 * 1024,
    /* The mounts are copied once the plan has seen them, and only a fork enters a PID namespace. */
    LATE_FLAGS = CLONE_NEWNS | CLONE_NEWPID,
    EARLY_FLAGS = NAMESPACE_FLAGS & ~LATE_FLAGS,
};

typedef struct {
    HeadStart start; /* first, so that each is the other */
    Namespaces namespaces;
    pid_t supervisor;
    pid_t process; /* 0 once it is reaped */
    char *stack;

    atomic_int ordered; /* the supervisor has set the next two, and only waits */
    int cgroup;
    jmp_buf resume;
    pid_t init;
} Forerunner;

/* Until the order comes, the supervisor is using errno and the rest of the C library. */
static bool get_ready(Forerunner *forerunner)
{
    SetupFailure unreported;
    if (quiet_call(SYS_unshare, EARLY_FLAGS, 0, 0) != 0 ||
        quiet_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0) != 0 ||
        quiet_call(SYS_getppid, 0, 0, 0) != forerunner->supervisor ||
        !namespaces_configure(&forerunner->namespaces, &unreported)) {
        return false;
    }
    while (!atomic_load(&forerunner->ordered)) {
        const long waited =
            quiet_call(SYS_futex, (long)&forerunner->ordered, FUTEX_WAIT_PRIVATE, 0);
        if (waited != 0 && waited != -EAGAIN && waited != -EINTR) {
            return false;
        }
    }
    return true;
}

static int run_ahead(void *context)
{
    Forerunner *forerunner = context;
    if (!get_ready(forerunner)) {
        return 1;
    }
    const pid_t init = native_fork_init(LATE_FLAGS | CLONE_PARENT, forerunner->cgroup);
    if (init == 0) {
        longjmp(forerunner->resume, 1); /* to its own copy of the supervisor's stack */
    }
    forerunner->init = init;
    return 0;
}

static void reap(Forerunner *forerunner)
{
    init_reap(forerunner->process);
    forerunner->process = 0;
    (void)munmap(forerunner->stack, STACK_SIZE); /* fails only for a bad argument */
}

static void drop(HeadStart *start)
{
    Forerunner *forerunner = (Forerunner *)start;
    if (forerunner->process > 0) {
        (void)kill(forerunner->process, SIGKILL); /* it is not reaped yet */
        reap(forerunner);
    }
}

/* With every signal blocked, which is also how the init process has to start. */
static pid_t launch(Forerunner *forerunner)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    if (sigprocmask(SIG_SETMASK, &all, &before) != 0) {
        return -1;
    }
    const pid_t process =
        clone(run_ahead, forerunner->stack + STACK_SIZE, CLONE_VM | CLONE_FILES, forerunner);
    (void)sigprocmask(SIG_SETMASK, &before, NULL); /* the kernel gave this mask */
    return process;
}

HeadStart *forerunner_start(Arena *arena, const Host *host)
{
    /* A fortified longjmp only goes up, and only the main thread's stack is above all others. */
    if (!CALLS_ARE_QUIET || host->embedded) {
        return NULL;
    }
    Forerunner *forerunner = ARENA_NEW(arena, Forerunner);
    forerunner->start.drop = drop;
    forerunner->namespaces = namespaces_plan(arena);
    forerunner->supervisor = getpid();
    forerunner->init = -1;
    forerunner->stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (forerunner->stack == MAP_FAILED) {
        return NULL;
    }
    forerunner->process = launch(forerunner);
    if (forerunner->process < 0) {
        (void)munmap(forerunner->stack, STACK_SIZE); /* fails only for a bad argument */
        return NULL;
    }
    if (!native_spread(forerunner->process)) {
        drop(&forerunner->start);
    }
    return &forerunner->start;
}

pid_t forerunner_fork_init(HeadStart *start, int cgroup)
{
    Forerunner *forerunner = (Forerunner *)start;
    if (forerunner == NULL || forerunner->process == 0) {
        return -1;
    }
    forerunner->cgroup = cgroup;
    if (setjmp(forerunner->resume) != 0) {
        return 0;
    }
    atomic_store(&forerunner->ordered, true);
    if (quiet_call(SYS_futex, (long)&forerunner->ordered, FUTEX_WAKE_PRIVATE, 1) < 0) {
        drop(start);
    } else {
        reap(forerunner);
    }
    return forerunner->init;
}
