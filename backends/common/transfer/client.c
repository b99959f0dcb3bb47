#include "backends/common/transfer/client.h"

#include "backends/common/process/supervisor.h"
#include "backends/common/transfer/transfer.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/sandbox/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT_MS = 60 * MS_PER_SECOND,
    LOOK_EVERY_MS = 50,
    CHUNK_BYTES = 64 * 1024,
    QUOTED_BYTES = 600,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
    CLIENT_PROCESSES = 4096,
    CLIENT_MEMORY_MB = 4096,
};

typedef struct {
    const ClientCall *call;
    ClientReply *reply;
    const char *name;
    pid_t pid;    /* 0 once it is reaped */
    int pipes[2]; /* by Stream; -1 once closed */
    int file;
    size_t file_bytes;
    Error *error;
} Calling;

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* True if the way to `path` leads through a tree that commands write, even just by a link. */
static bool is_plantable(Arena *arena, const Host *host, const char *path)
{
    Strings trees = STRINGS(arena, host->state_directory);
    Workspace nearest;
    if (workspace_find(arena, host, NULL, &nearest, &(Error){0}) && !nearest.holds_home) {
        strings_push(arena, &trees, nearest.root);
    }
    if (host->workspace && !path_within(host->workspace, host->home)) {
        strings_push(arena, &trees, host->workspace);
    }
    for (const char *step = path; strlen(step) > 1; step = path_parent(arena, step)) {
        if (path_within_any(&trees, path_resolve(arena, step))) {
            return true;
        }
    }
    return false;
}

static Strings trusted_directories(Arena *arena, const Host *host)
{
    const char *search = environment_get(&host->environment, "PATH");
    const Strings all = strings_split(arena, search ? search : "", ':');
    Strings kept = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *path = all.items[i];
        if (*path == '/' && !path_within(path_resolve(arena, "/tmp"), path_resolve(arena, path)) &&
            !is_plantable(arena, host, path)) {
            strings_push(arena, &kept, path);
        }
    }
    return kept.count ? kept : STRINGS(arena, "/usr/bin", "/bin");
}

const char *client_find(Arena *arena, const Host *host, const char *name)
{
    if (strchr(name, '/')) {
        const char *path = path_expand_home(arena, host->home, name);
        return *path == '/' && is_program(path) && !is_plantable(arena, host, path) ? path : NULL;
    }
    const Strings directories = trusted_directories(arena, host);
    for (size_t i = 0; i < directories.count; i++) {
        const char *path = path_join(arena, directories.items[i], name);
        if (is_program(path) && !is_plantable(arena, host, path)) {
            return path;
        }
    }
    return NULL;
}

Strings client_environment(Arena *arena, const Host *host, const Strings *added)
{
    Strings all = {0};
    if (added) {
        strings_extend(arena, &all, added);
    }
    for (size_t i = 0; i < host->environment.count; i++) {
        const char *entry = host->environment.items[i];
        if (!added || !environment_get(added, str_copy_n(arena, entry, strcspn(entry, "=")))) {
            strings_push(arena, &all, entry);
        }
    }
    const Strings directories = trusted_directories(arena, host);
    environment_set(arena, &all, "PATH", strings_join(arena, &directories, ":"));
    return all;
}

static bool open_pipe(int *reading, int *writing)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    *reading = ends[0];
    *writing = ends[1];
    return true;
}

/* `streams` become its standard ones. -1 with errno set. */
static pid_t start(Arena *arena, const Strings *argv, const Strings *environment,
                   const int streams[3], bool detached)
{
    char **words = strings_to_array(arena, argv);
    char **variables = strings_to_array(arena, environment);
    const pid_t pid = fork();
    if (pid != 0) {
        return pid;
    }
    sigset_t none;
    sigemptyset(&none);
    bool ready = sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
                 signal(SIGPIPE, SIG_DFL) != SIG_ERR && chdir("/") == 0 &&
                 (!detached || setsid() >= 0);
    for (int fd = 0; ready && fd <= STDERR_FILENO; fd++) {
        ready = dup2(streams[fd], fd) >= 0 && fcntl(fd, F_SETFD, 0) == 0;
    }
    if (ready) {
        execve(words[0], words, variables);
    }
    _exit(EXIT_NOT_FOUND);
}

static void kill_and_reap(pid_t pid)
{
    (void)kill(pid, SIGKILL); /* it is not reaped yet, so it is there */
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR) {
    }
}

static bool take_from(Calling *calling, Stream stream)
{
    char chunk[CHUNK_BYTES];
    const ssize_t got = read(calling->pipes[stream], chunk, sizeof chunk);
    if (got <= 0) {
        if (got == 0 || errno != EINTR) {
            fd_close(&calling->pipes[stream]);
        }
        return true;
    }
    if (stream == STREAM_OUTPUT && calling->file >= 0) {
        calling->file_bytes += (size_t)got;
        if (calling->file_bytes > TRANSFER_MAX_BYTES) {
            return error_set(calling->error, "%s sent more than %d MB", calling->name,
                             TRANSFER_MAX_BYTES / BYTES_PER_MB);
        }
        return fd_write_all(calling->file, chunk, (size_t)got) ||
               error_errno(calling->error, "cannot write %s", calling->call->output);
    }
    Text *text = stream == STREAM_OUTPUT ? &calling->reply->out : &calling->reply->err;
    const size_t room = BYTES_PER_MB - text->length;
    text_add_bytes(text, chunk, (size_t)got < room ? (size_t)got : room);
    return true;
}

static bool reap_if_ended(Calling *calling)
{
    int status = 0;
    const pid_t ended = calling->pid ? waitpid(calling->pid, &status, WNOHANG) : 0;
    if (ended == 0) {
        return true;
    }
    calling->pid = 0;
    calling->reply->exit_code =
        WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    return ended > 0 || error_errno(calling->error, "cannot wait for %s", calling->name);
}

/* It is over when the client is, though something that it started may keep the pipes open. */
static bool attend(Calling *calling)
{
    const RunHooks *hooks = calling->call->hooks;
    const int64_t limit =
        calling->call->timeout_ms ? calling->call->timeout_ms : DEFAULT_TIMEOUT_MS;
    const int64_t deadline = clock_steady_ms() + limit;
    for (bool woken = false; clock_steady_ms() < deadline;) {
        const PollRequest poll_request = hooks && hooks->before_poll
                                             ? hooks->before_poll(hooks->context, woken)
                                             : (PollRequest){.fd = -1};
        calling->reply->stopped = poll_request.stop;
        if (poll_request.stop) {
            return error_set(calling->error, "the run was stopped");
        }
        if (!reap_if_ended(calling)) {
            return false;
        }
        struct pollfd watched[] = {{.fd = calling->pipes[0], .events = POLLIN},
                                   {.fd = calling->pipes[1], .events = POLLIN},
                                   {.fd = poll_request.fd, .events = POLLIN}};
        const int wait_ms = watched[0].fd < 0 && watched[1].fd < 0 ? 1 : LOOK_EVERY_MS;
        if (poll(watched, COUNT_OF(watched), calling->pid ? wait_ms : 0) < 0) {
            continue;
        }
        if (!calling->pid && !watched[0].revents && !watched[1].revents) {
            return true;
        }
        if ((watched[0].revents && !take_from(calling, STREAM_OUTPUT)) ||
            (watched[1].revents && !take_from(calling, STREAM_ERRORS))) {
            return false;
        }
        woken = watched[2].revents != 0;
    }
    return error_set(calling->error, "%s did not finish within %g s", calling->name,
                     (double)limit / MS_PER_SECOND);
}

static bool launch(Arena *arena, const Host *host, Calling *calling)
{
    const ClientCall *call = calling->call;
    const char *source = call->input ? call->input : "/dev/null";
    AUTO_CLOSE int input = open(source, O_RDONLY | O_CLOEXEC);
    if (input < 0) {
        return error_errno(calling->error, "cannot read %s", source);
    }
    if (call->output) {
        calling->file = open(call->output, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                             PRIVATE_FILE_MODE);
        if (calling->file < 0) {
            return error_errno(calling->error, "cannot create %s", call->output);
        }
    }
    AUTO_CLOSE int output = -1;
    AUTO_CLOSE int errors = -1;
    const Strings environment = call->without_variables
                                    ? (Strings){0}
                                    : client_environment(arena, host, &call->environment);
    if (access(call->argv.items[0], X_OK) == 0 &&
        open_pipe(&calling->pipes[STREAM_OUTPUT], &output) &&
        open_pipe(&calling->pipes[STREAM_ERRORS], &errors)) {
        calling->pid =
            start(arena, &call->argv, &environment, (int[]){input, output, errors}, false);
    }
    return calling->pid > 0 || error_errno(calling->error, "cannot start %s", call->argv.items[0]);
}

bool client_call(Arena *arena, const Host *host, const ClientCall *call, ClientReply *reply,
                 Error *error)
{
    *reply = (ClientReply){.out = text_new(arena), .err = text_new(arena)};
    Calling calling = {.call = call,
                       .reply = reply,
                       .name = path_name(call->argv.items[0]),
                       .pipes = {-1, -1},
                       .file = -1,
                       .error = error};
    const bool ended = launch(arena, host, &calling) && attend(&calling);
    if (calling.pid > 0) {
        kill_and_reap(calling.pid);
    }
    fd_close(&calling.pipes[STREAM_OUTPUT]);
    fd_close(&calling.pipes[STREAM_ERRORS]);
    fd_close(&calling.file);
    return ended;
}

bool client_expect(Arena *arena, const Host *host, const ClientCall *call, ClientReply *reply,
                   Error *error)
{
    if (!client_call(arena, host, call, reply, error)) {
        return false;
    }
    if (reply->exit_code == 0) {
        return true;
    }
    const Strings lines =
        strings_split(arena, text_string(reply->err.length ? &reply->err : &reply->out), '\n');
    const char *said = str_trim(arena, strings_join(arena, &lines, " "));
    said += strlen(said) > QUOTED_BYTES ? strlen(said) - QUOTED_BYTES : 0;
    return error_set(error, "%s exited with %d%s%s", path_name(call->argv.items[0]),
                     reply->exit_code, *said ? ": " : "", said);
}

RunResult client_supervise(Arena *arena, const RunSpec *spec, const Strings *argv,
                           const Strings *environment, const RunHooks *hooks, Error *error)
{
    Host host = *spec->places->host;
    host.cwd = "/";
    Places places = *spec->places;
    places.host = &host;
    Capabilities limits = *spec->capabilities;
    limits.may_fork = true;
    limits.memory_mb = CLIENT_MEMORY_MB;
    limits.max_processes = CLIENT_PROCESSES;
    RunSpec client = *spec;
    client.places = &places;
    client.capabilities = &limits;
    client.argv = *argv;
    client.trace = NULL;
    const Strings variables = client_environment(arena, spec->places->host, environment);
    return supervise(arena, &client, &variables, &(Confinement){0}, hooks, error);
}

bool client_warden_start(Arena *arena, const Host *host, const Strings *argv, ClientWarden *warden,
                         Error *error)
{
    *warden = (ClientWarden){0};
    Strings waiting =
        STRINGS(arena, "/bin/sh", "-c", "read -r line; exec \"$@\"", "bailiff-warden");
    strings_extend(arena, &waiting, argv);
    AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    AUTO_CLOSE int input = -1;
    AUTO_CLOSE int lifeline = -1;
    const Strings environment = client_environment(arena, host, NULL);
    const pid_t pid =
        nowhere >= 0 && open_pipe(&input, &lifeline)
            ? start(arena, &waiting, &environment, (int[]){input, nowhere, nowhere}, true)
            : -1;
    if (pid < 0) {
        return error_errno(error, "cannot start a process");
    }
    *warden = (ClientWarden){pid, fd_take(&lifeline)};
    return true;
}

void client_warden_dismiss(ClientWarden *warden)
{
    if (warden->pid > 0) {
        kill_and_reap(warden->pid);
        fd_close(&warden->lifeline);
        warden->pid = 0;
    }
}
