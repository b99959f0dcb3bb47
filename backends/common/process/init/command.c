#include "backends/common/process/init/command.h"

#include "backends/common/process/init/channel.h"
#include "backends/common/process/native.h"
#include "engine/base/path.h"
#include "engine/base/platform.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_NOT_STARTED = 125, STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

static const char DEFAULT_PATH[] = "/usr/local/bin:/usr/bin:/bin";
static const char SCRIPT_SHELL[] = "/bin/sh";

typedef struct {
    const Launch *launch;
    int terminal;
} Start;

static Strings candidate_programs(Arena *arena, const char *name, const Strings *environment)
{
    if (*name == '\0' || strchr(name, '/') != NULL) {
        return STRINGS(arena, name);
    }
    const char *path = environment_get(environment, "PATH");
    Strings programs = strings_split(arena, path != NULL ? path : DEFAULT_PATH, ':');
    for (size_t i = 0; i < programs.count; i++) {
        programs.items[i] = path_join(arena, programs.items[i], name);
    }
    return programs;
}

void command_prepare(Arena *arena, const Strings *argv, const Strings *environment, Launch *launch)
{
    Strings with_shell = STRINGS(arena, SCRIPT_SHELL);
    strings_extend(arena, &with_shell, argv);
    launch->argv = strings_to_array(arena, &with_shell) + 1;
    launch->programs = candidate_programs(arena, argv->items[0], environment);
    launch->environment = strings_to_array(arena, environment);
}

/* Returns the errno that best explains why nothing ran. */
static int exec_first_program(const Launch *launch)
{
    int reason = ENOENT;
    for (size_t i = 0; i < launch->programs.count; i++) {
        const char *program = launch->programs.items[i];
        execve(program, launch->argv, launch->environment);
        if (errno == ENOEXEC) {
            launch->argv[0] = (char *)program;
            execve(SCRIPT_SHELL, launch->argv - 1, launch->environment);
            return ENOEXEC;
        }
        if (errno != ENOENT && errno != ENOTDIR && errno != EACCES) {
            return errno;
        }
        /* A directory on PATH that cannot be searched does not make the program exist. */
        if (errno == EACCES && (launch->programs.count == 1 || access(program, F_OK) == 0)) {
            reason = EACCES;
        }
    }
    return reason;
}

static void reset_signals(void)
{
    struct sigaction standard = {.sa_handler = SIG_DFL};
    for (int number = 1; number < NSIG; number++) {
        (void)sigaction(number, &standard, NULL); /* some numbers cannot be set */
    }
    sigset_t none;
    sigemptyset(&none);
    (void)sigprocmask(SIG_SETMASK, &none, NULL); /* fails only for a bad argument */
}

static bool set_up(const Start *start, SetupFailure *failure)
{
    /* Its own group, under a parent in the same session: else the kernel would discard Ctrl-Z. */
    if (setpgid(0, 0) != 0) {
        return setup_failed(failure, "make a process group", NULL);
    }
    if (!platform_tie_to_parent(SIGKILL, NULL)) {
        return setup_failed(failure, "tie the command to its init process", NULL);
    }
    if (start->launch->terminal.foreground && tcsetpgrp(start->terminal, getpid()) != 0) {
        return setup_failed(failure, "take the terminal", NULL);
    }
    const Confinement *confinement = start->launch->confinement;
    if (confinement->restrict_command != NULL &&
        !confinement->restrict_command(confinement->context, failure)) {
        return false;
    }
    return confinement->interception == NULL ||
           interception_install(confinement->interception, start->launch->channel, failure);
}

static int become_command(void *context)
{
    const Start *start = context;
    int channel = start->launch->channel;
    SetupFailure failure;
    if (!set_up(start, &failure)) {
        channel_send_failure(channel, &failure);
        return STATUS_NOT_STARTED;
    }
    reset_signals();
    Message order;
    if (!channel_receive(channel, &order, NULL) || order.kind != ORDER_START) {
        return STATUS_NOT_STARTED;
    }
    int reason = exec_first_program(start->launch);
    channel_say(channel, REPORT_EXEC_FAILED, reason);
    return reason == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}

pid_t command_start(const Launch *launch, int terminal)
{
    Start start = {launch, terminal};
    return native_spawn(become_command, &start);
}
