#include "backends/common/process/init/sandbox_init.h"

#include "backends/common/process/init/command.h"
#include "backends/common/process/init/descriptors.h"
#include "backends/common/process/init/usage.h"
#include "backends/common/process/native.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/platform.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILL_PATIENCE_MS = 3000, KILL_RETRY_MS = 5 };

typedef struct {
    const Launch *launch;
    bool is_init; /* of the run's own PID namespace */
    int terminal;
    int child_events;
    Census census;
    pid_t command;
    bool command_ended;
    int status;
} Keeper;

pid_t keeper_fork(unsigned long namespaces, int cgroup)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    if (sigprocmask(SIG_SETMASK, &all, &before) != 0) {
        return -1;
    }
    const pid_t child = native_fork_keeper(namespaces, cgroup);
    if (child != 0) {
        (void)sigprocmask(SIG_SETMASK, &before, NULL); /* the kernel gave this mask */
    }
    return child;
}

static bool enter_confinement(const Launch *launch, SetupFailure *failure)
{
    const Confinement *confinement = launch->confinement;
    if (confinement->enter != NULL) {
        return confinement->enter(confinement->context, launch->channel, failure);
    }
    channel_say(launch->channel, REPORT_USABLE, 0);
    return true;
}

static bool set_up(Keeper *keeper, Launch *launch, SetupFailure *failure)
{
    if (sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL) != 0 || setsid() < 0) {
        return setup_failed(failure, "start a session", NULL);
    }
    if (!native_take_charge(keeper->is_init)) {
        return setup_failed(failure, "take charge of the command's processes", NULL);
    }
    (void)platform_name_process("sandbox-keeper"); /* so that `killall bailiff` lets it clean up */
    if (!enter_confinement(launch, failure)) {
        return false;
    }
    /* This is a copy of the supervisor, with its environment and its keys. */
    if (!platform_hide_memory()) {
        return setup_failed(failure, "hide the supervisor's memory", NULL);
    }
    if (launch->directory != NULL && chdir(launch->directory) != 0) {
        return setup_failed(failure, "enter", launch->directory);
    }
    if (!descriptors_arrange(launch, &keeper->terminal, failure)) {
        return false;
    }
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    keeper->child_events = native_watch_signals(&signals);
    if (keeper->child_events < 0 || !census_open(&keeper->census, getpid())) {
        return setup_failed(failure, "watch processes in", "/proc");
    }
    keeper->command = command_start(launch, keeper->terminal);
    if (keeper->command < 0) {
        return setup_failed(failure, "start a process", NULL);
    }
    descriptors_release_streams();
    return true;
}

/* False once no process of the run is left. */
static bool reap_children(Keeper *keeper)
{
    bool typed = false;
    while (native_next_signal(keeper->child_events, &typed) != 0) {
    }
    int status = 0;
    pid_t child = 0;
    while ((child = native_next_child(&status)) > 0) {
        if (child != keeper->command || keeper->command_ended) {
            continue;
        }
        if (WIFSTOPPED(status)) {
            channel_say(keeper->launch->channel, REPORT_STOPPED, WSTOPSIG(status));
        } else {
            keeper->command_ended = true;
            keeper->status = status;
        }
    }
    return child == 0 || census_has_strays(&keeper->census);
}

/* Here and below, a signal fails only when there is nobody left to receive it. */
static void signal_all(Keeper *keeper, int number)
{
    if (keeper->is_init) {
        (void)kill(-1, number);
    } else {
        census_signal(&keeper->census, number);
    }
}

/* False when the run must end. The command is not reaped yet, so its group id is still its own. */
static bool obey(Keeper *keeper)
{
    Message order;
    if (!channel_receive(keeper->launch->channel, &order, NULL)) {
        return false;
    }
    switch (order.kind) {
    case ORDER_SIGNAL:
        (void)kill(-keeper->command, order.value);
        return true;
    case ORDER_SIGNAL_ALL:
        signal_all(keeper, order.value);
        return true;
    case ORDER_FOREGROUND:
        (void)tcsetpgrp(keeper->terminal, keeper->command);
        (void)kill(-keeper->command, SIGCONT);
        return true;
    default:
        return order.kind != ORDER_KILL;
    }
}

static bool within_limits(Keeper *keeper)
{
    UsageVerdict verdict = usage_sample(&keeper->census, keeper->launch->limits, keeper->is_init);
    if (verdict != USAGE_WITHIN_LIMITS) {
        channel_say(keeper->launch->channel,
                    verdict == USAGE_OVER_MEMORY ? REPORT_OVER_MEMORY : REPORT_OVER_PROCESSES, 0);
    }
    return verdict == USAGE_WITHIN_LIMITS;
}

/* Returns when the command has ended, or must. */
static void watch(Keeper *keeper)
{
    int64_t next_sample = clock_steady_ms() + SAMPLE_INTERVAL_MS;
    while (!keeper->command_ended) {
        int64_t wait_ms = next_sample - clock_steady_ms();
        if (wait_ms <= 0) {
            if (!within_limits(keeper)) {
                return;
            }
            wait_ms = SAMPLE_INTERVAL_MS;
            next_sample = clock_steady_ms() + wait_ms;
        }
        struct pollfd events[] = {{keeper->launch->channel, POLLIN, 0},
                                  {keeper->child_events, POLLIN, 0}};
        if (poll(events, COUNT_OF(events), (int)wait_ms) < 0 && errno != EINTR) {
            return;
        }
        if (events[0].revents != 0 && !obey(keeper)) {
            return;
        }
        if (events[1].revents != 0) {
            reap_children(keeper);
        }
    }
}

static void note_leftover(void *context, const Member *member)
{
    Leftovers *leftovers = context;
    if (member->zombie) {
        return;
    }
    if (leftovers->count < LEFTOVER_NAMES) {
        memcpy(leftovers->names[leftovers->count], member->name, PROCESS_NAME_SIZE);
    }
    leftovers->count++;
}

static Leftovers kill_the_rest(Keeper *keeper)
{
    Leftovers leftovers = {0};
    if (keeper->command_ended && reap_children(keeper)) {
        census_forget(&keeper->census);
        census_take(&keeper->census, note_leftover, &leftovers);
    }
    int64_t deadline = clock_steady_ms() + KILL_PATIENCE_MS;
    while (reap_children(keeper)) {
        if (clock_steady_ms() > deadline) {
            leftovers.survived = true;
            break;
        }
        signal_all(keeper, SIGKILL);
        /* Only a pause: the loop looks again whatever happens. */
        (void)poll(&(struct pollfd){keeper->child_events, POLLIN, 0}, 1, KILL_RETRY_MS);
    }
    return leftovers;
}

_Noreturn void keeper_run(const Launch *launch)
{
    Launch own = *launch;
    Keeper keeper = {
        .launch = &own,
        .is_init = native_is_init(launch->confinement->namespaces),
        .terminal = -1,
        .status = W_EXITCODE(0, SIGKILL),
    };
    SetupFailure failure;
    if (!set_up(&keeper, &own, &failure)) {
        channel_send_failure(own.channel, &failure);
        _exit(1);
    }
    watch(&keeper);
    Message last = {.kind = REPORT_ENDED, .leftovers = kill_the_rest(&keeper)};
    last.value = keeper.status;
    channel_send(own.channel, &last, -1);
    _exit(0);
}
