#include "engine/base/platform.h"
#include "engine/expression/child.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum { CRASH_STACK_BYTES = 64 * 1024 };

/* A signal handler takes no argument of ours, so the reply's address is kept just below the stack
 * that the handler runs on. */
typedef struct {
    Reply *reply;
    char stack[CRASH_STACK_BYTES];
} CrashStack;

static void report_crash(int number, siginfo_t *details, void *context)
{
    (void)number; /* the kernel's signature */
    (void)details;
    const char *stack = ((const ucontext_t *)context)->uc_stack.ss_sp;
    const CrashStack *crash = (const void *)(stack - offsetof(CrashStack, stack));
    crash->reply->kind = REPLY_CRASHED;
    _exit(EXIT_FAILURE);
}

/* Duktape's own limits on recursion come first, unless the stack is unusually small. */
static bool catch_crashes(Reply *reply)
{
    CrashStack *crash =
        mmap(NULL, sizeof *crash, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (crash == MAP_FAILED) {
        return false;
    }
    crash->reply = reply;
    const stack_t stack = {.ss_sp = crash->stack, .ss_size = sizeof crash->stack};
    const struct sigaction action = {.sa_sigaction = report_crash,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    return sigaltstack(&stack, NULL) == 0 && sigaction(SIGSEGV, &action, NULL) == 0;
}

/* The kernel ends the process, and the filter keeps it from changing that. */
static bool start_timer(void)
{
    sigset_t heard;
    const struct itimerval limit = {.it_value.tv_sec = EXPRESSION_SECONDS};
    return signal(SIGALRM, SIG_DFL) != SIG_ERR && sigemptyset(&heard) == 0 &&
           sigaddset(&heard, SIGALRM) == 0 && sigaddset(&heard, SIGSEGV) == 0 &&
           sigprocmask(SIG_UNBLOCK, &heard, NULL) == 0 && setitimer(ITIMER_REAL, &limit, NULL) == 0;
}

bool expression_confine(pid_t parent, Reply *reply)
{
    if (!platform_hide_memory() || !platform_tie_to_parent(SIGKILL, NULL) || getppid() != parent) {
        return false;
    }
    closefrom(0);
    return catch_crashes(reply) && start_timer() && platform_confine();
}
