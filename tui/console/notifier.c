#include "tui/console/notifier.h"

#include "backends/common/transfer/client.h"
#include "engine/approval/queue.h"
#include "engine/base/escape.h"
#include "engine/sandbox/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_MS = 2000, LIFETIME_MS = 30000, COMMAND_BYTES = 500 };

static void complain(Notifier *notifier, Console *console, const char *why)
{
    if (!notifier->complained) {
        console_notify(console, ROLE_DANGER, "notify in config.yaml failed: %s", why);
    }
    notifier->complained = true;
}

static const char *short_command(Arena *arena, const char *command)
{
    const size_t length = strlen(command);
    Text visible = text_new(arena);
    size_t at = 0;
    while (at < length && visible.length < COMMAND_BYTES) {
        at += escape_character(&visible, command + at, length - at, false);
    }
    text_add(&visible, at < length ? "..." : "");
    return text_string(&visible);
}

static char **environment_for(Arena *arena, const Host *host, const Record *record, size_t count)
{
    Strings variables = client_environment(arena, host, NULL);
    environment_set(arena, &variables, "BAILIFF_ID", str_format(arena, "%" PRId64, record->id));
    environment_set(arena, &variables, "BAILIFF_LEVEL", RISK_NAMES[record->risk]);
    environment_set(arena, &variables, "BAILIFF_COMMAND", short_command(arena, record->command));
    environment_set(arena, &variables, "BAILIFF_COUNT", str_format(arena, "%zu", count));
    return strings_to_array(arena, &variables);
}

/* It starts in the config's directory, because an agent may be able to write the console's. */
static int arrange_files(posix_spawn_file_actions_t *files, const Host *host)
{
    int failure = posix_spawn_file_actions_addchdir_np(files, host->config_directory);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && !failure; fd++) {
        failure = posix_spawn_file_actions_addopen(files, fd, "/dev/null", O_RDWR, 0);
    }
    return failure;
}

/* In a session of its own, it has no terminal to disturb. */
static int arrange_process(posix_spawnattr_t *process)
{
    sigset_t none;
    sigemptyset(&none);
    const int failure = posix_spawnattr_setsigmask(process, &none);
    return failure ? failure
                   : posix_spawnattr_setflags(process, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
}

/* Returns 0 or an errno. */
static int spawn(pid_t *child, Arena *arena, const Host *host, char **argv, char **environment)
{
    const char *program = strchr(argv[0], '/') ? argv[0] : client_find(arena, host, argv[0]);
    if (!program) {
        return ENOENT;
    }
    posix_spawn_file_actions_t files;
    posix_spawnattr_t process;
    int failure = posix_spawn_file_actions_init(&files);
    if (failure) {
        return failure;
    }
    failure = posix_spawnattr_init(&process);
    if (!failure) {
        failure = arrange_files(&files, host);
        failure = failure ? failure : arrange_process(&process);
        failure =
            failure ? failure : posix_spawn(child, program, &files, &process, argv, environment);
        posix_spawnattr_destroy(&process);
    }
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static void announce_latest(Notifier *notifier, Console *console)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    const Strings *command = &console->engine->config.notify;
    Records queue = {0};
    Error error;
    if (!queue_pending(console->store, scratch, &queue, &error)) {
        complain(notifier, console, error.message);
        return;
    }
    if (queue.count == 0 || queue.items[queue.count - 1].id <= notifier->announced_id) {
        return;
    }
    const Record *latest = &queue.items[queue.count - 1];
    notifier->announced_id = latest->id;
    notifier->free_ms = console->steady_ms + PAUSE_MS;
    notifier->deadline_ms = console->steady_ms + LIFETIME_MS;
    Host host = console->engine->host;
    host.workspace = latest->workspace; /* so that it is left out of PATH, like the console's own */
    const int failure = spawn(&notifier->child, scratch, &host, strings_to_array(scratch, command),
                              environment_for(scratch, &host, latest, queue.count));
    if (failure) {
        notifier->child = 0;
        complain(notifier, console,
                 str_format(scratch, "%s: %s", command->items[0], strerror(failure)));
    }
}

static void look_at_child(Notifier *notifier, Console *console)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    int status = 0;
    if (waitpid(notifier->child, &status, WNOHANG) != 0) {
        notifier->child = 0;
    } else if (console->steady_ms >= notifier->deadline_ms) {
        (void)kill(-notifier->child, SIGKILL); /* if it cannot be, it is tried again later */
        notifier->deadline_ms = console->steady_ms + LIFETIME_MS;
        complain(notifier, console, "it did not end, and was killed");
    }
    if (WIFSIGNALED(status)) {
        complain(notifier, console, str_format(scratch, "signal %d", WTERMSIG(status)));
    } else if (WEXITSTATUS(status) != 0) {
        complain(notifier, console, str_format(scratch, "exit status %d", WEXITSTATUS(status)));
    }
}

int64_t notifier_tend(Notifier *notifier, Console *console)
{
    notifier->due |= console->ringing && console->engine->config.notify.count > 0;
    if (notifier->child) {
        look_at_child(notifier, console);
    }
    if (notifier->due && !notifier->child && console->steady_ms >= notifier->free_ms) {
        notifier->due = false;
        announce_latest(notifier, console);
    }
    if (notifier->child) {
        return notifier->deadline_ms - console->steady_ms;
    }
    return notifier->due ? notifier->free_ms - console->steady_ms : -1;
}
