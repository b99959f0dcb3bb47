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
    ProcessTree tree;
    pid_t command;
    bool command_ended;
    int status;
} SandboxInit;

pid_t init_fork(unsigned long namespaces, int cgroup)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    if (sigprocmask(SIG_SETMASK, &all, &before) != 0) {
        return -1;
    }
    const pid_t child = native_fork_init(namespaces, cgroup);
    if (child != 0) {
        (void)sigprocmask(SIG_SETMASK, &before, NULL); /* the kernel gave this mask */
    }
    return child;
}

bool init_probe(const Confinement *confinement, Error *why)
{
    int ends[2];
    if (!channel_open(ends)) {
        return error_errno(why, "cannot make a socket pair");
    }
    AUTO_CLOSE int channel = ends[0];
    const pid_t child = init_fork(confinement->namespaces, -1);
    if (child == 0) {
        SetupFailure failure;
        if (!confinement->enter(confinement->context, ends[1], &failure)) {
            channel_send_failure(ends[1], &failure);
        }
        _exit(0);
    }
    fd_close(&ends[1]);
    if (child < 0) {
        return error_errno(why, "cannot %s",
                           confinement->namespaces ? "create namespaces" : "start a process");
    }
    const bool usable = channel_await_usable(channel, why) == USABILITY_CONFIRMED;
    init_reap(child);
    return usable;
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

static bool set_up(SandboxInit *init, Launch *launch, SetupFailure *failure)
{
    if (sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL) != 0 || setsid() < 0) {
        return setup_failed(failure, "start a session", NULL);
    }
    if (!native_take_charge(init->is_init)) {
        return setup_failed(failure, "take charge of the command's processes", NULL);
    }
    (void)platform_name_process("sandbox-init"); /* so that `killall bailiff` lets it clean up */
    if (!enter_confinement(launch, failure)) {
        return false;
    }
    /* This is a copy of the supervisor, with the secrets in its environment. */
    if (!platform_hide_memory()) {
        return setup_failed(failure, "hide the supervisor's memory", NULL);
    }
    if (launch->directory != NULL && chdir(launch->directory) != 0) {
        return setup_failed(failure, "enter", launch->directory);
    }
    if (!descriptors_arrange(launch, &init->terminal, failure)) {
        return false;
    }
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    init->child_events = native_watch_signals(&signals);
    if (init->child_events < 0 || !process_tree_open(&init->tree, getpid())) {
        return setup_failed(failure, "watch processes in", "/proc");
    }
    init->command = command_start(launch, init->terminal);
    if (init->command < 0) {
        return setup_failed(failure, "start a process", NULL);
    }
    descriptors_release_streams();
    if (launch->terminal.wanted) {
        channel_say(launch->channel, REPORT_STARTED, 0);
    }
    return true;
}

/* False once no process of the run is left. */
static bool reap_children(SandboxInit *init)
{
    bool typed = false;
    while (native_next_signal(init->child_events, &typed) != 0) {
    }
    int status = 0;
    pid_t child = 0;
    while ((child = native_next_child(&status)) > 0) {
        if (child != init->command || init->command_ended) {
            continue;
        }
        if (WIFSTOPPED(status)) {
            channel_say(init->launch->channel, REPORT_STOPPED, WSTOPSIG(status));
        } else {
            init->command_ended = true;
            init->status = status;
        }
    }
    return child == 0 || process_tree_has_strays(&init->tree);
}

/* Here and below, a signal fails only when there is nobody left to receive it. */
static void signal_all(SandboxInit *init, int number)
{
    if (init->is_init) {
        (void)kill(-1, number);
    } else {
        process_tree_signal(&init->tree, number);
    }
}

/* False when the run must end. The command is not reaped yet, so its group id is still its own. */
static bool obey(SandboxInit *init)
{
    Message order;
    if (!channel_receive(init->launch->channel, &order, NULL)) {
        return false;
    }
    switch (order.kind) {
    case ORDER_SIGNAL:
        (void)kill(-init->command, order.value);
        return true;
    case ORDER_SIGNAL_ALL:
        signal_all(init, order.value);
        return true;
    case ORDER_FOREGROUND:
        (void)tcsetpgrp(init->terminal, init->command);
        (void)kill(-init->command, SIGCONT);
        return true;
    default:
        return order.kind != ORDER_KILL;
    }
}

static bool within_limits(SandboxInit *init)
{
    UsageVerdict verdict = usage_sample(&init->tree, init->launch->limits, init->is_init);
    if (verdict != USAGE_WITHIN_LIMITS) {
        channel_say(init->launch->channel,
                    verdict == USAGE_OVER_MEMORY ? REPORT_OVER_MEMORY : REPORT_OVER_PROCESSES, 0);
    }
    return verdict == USAGE_WITHIN_LIMITS;
}

/* Returns when the command has ended, or must. */
static void watch(SandboxInit *init)
{
    int64_t next_sample = clock_steady_ms() + SAMPLE_INTERVAL_MS;
    while (!init->command_ended) {
        int64_t wait_ms = next_sample - clock_steady_ms();
        if (wait_ms <= 0) {
            if (!within_limits(init)) {
                return;
            }
            wait_ms = SAMPLE_INTERVAL_MS;
            next_sample = clock_steady_ms() + wait_ms;
        }
        struct pollfd events[] = {{init->launch->channel, POLLIN, 0},
                                  {init->child_events, POLLIN, 0}};
        if (poll(events, COUNT_OF(events), (int)wait_ms) < 0 && errno != EINTR) {
            return;
        }
        if (events[0].revents != 0 && !obey(init)) {
            return;
        }
        if (events[1].revents != 0) {
            reap_children(init);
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

static Leftovers kill_the_rest(SandboxInit *init)
{
    Leftovers leftovers = {0};
    if (init->command_ended && reap_children(init)) {
        process_tree_forget(&init->tree);
        process_tree_scan(&init->tree, note_leftover, &leftovers);
    }
    int64_t deadline = clock_steady_ms() + KILL_PATIENCE_MS;
    while (reap_children(init)) {
        if (clock_steady_ms() > deadline) {
            leftovers.survived = true;
            break;
        }
        signal_all(init, SIGKILL);
        /* Only a pause: the loop looks again whatever happens. */
        (void)poll(&(struct pollfd){init->child_events, POLLIN, 0}, 1, KILL_RETRY_MS);
    }
    return leftovers;
}

_Noreturn void sandbox_init_run(const Launch *launch)
{
    Launch own = *launch;
    SandboxInit init = {
        .launch = &own,
        .is_init = native_is_init(launch->confinement->namespaces),
        .terminal = -1,
        .status = W_EXITCODE(0, SIGKILL),
    };
    SetupFailure failure;
    if (!set_up(&init, &own, &failure)) {
        channel_send_failure(own.channel, &failure);
        _exit(1);
    }
    native_unmap_shared_files();
    watch(&init);
    Message last = {.kind = REPORT_ENDED, .leftovers = kill_the_rest(&init)};
    last.value = init.status;
    channel_send(own.channel, &last, -1);
    /* Whoever lets go of a descriptor last waits for its release, and nobody waits for this one. */
    int kept = -1;
    while (launch->confinement->monitor != NULL && channel_receive(own.channel, &last, &kept)) {
    }
    _exit(0);
}
