#include "tui/agent/mcp/worker.h"

#include "engine/base/file.h"
#include "engine/base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPORTS_FD = STDERR_FILENO + 1 };

typedef struct {
    McpWork work;
    void *context;
} Job;

static bool do_job(Arena *arena, void *context, Error *error)
{
    (void)error; /* a worker reports its own failures */
    const Job *job = context;
    job->work(arena, job->context, REPORTS_FD);
    return true;
}

static bool leave_streams(int reports)
{
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null < 0 || dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0 ||
        (reports != REPORTS_FD && dup3(reports, REPORTS_FD, O_CLOEXEC) < 0)) {
        return false;
    }
    closefrom(REPORTS_FD + 1);
    return true;
}

/* The client may have started the server with SIGTERM ignored or blocked. */
static bool depend_on(pid_t server)
{
    sigset_t none;
    sigemptyset(&none);
    return signal(SIGTERM, SIG_DFL) != SIG_ERR && signal(SIGPIPE, SIG_DFL) != SIG_ERR &&
           sigprocmask(SIG_SETMASK, &none, NULL) == 0 && setsid() >= 0 &&
           platform_tie_to_parent(SIGTERM, NULL) && getppid() == server;
}

static _Noreturn void become_worker(Job *job, pid_t server, int reports)
{
    Arena *arena = arena_new();
    Error error;
    const bool done = arena && depend_on(server) && leave_streams(reports) &&
                      arena_guard(arena, do_job, job, &error);
    _exit(done ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool mcp_worker_start(McpWorker *worker, McpWork work, void *context, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return error_errno(error, "cannot make a pipe");
    }
    AUTO_CLOSE int reading = ends[0];
    AUTO_CLOSE int writing = ends[1];
    const pid_t server = getpid();
    const pid_t child = fork();
    if (child < 0) {
        return error_errno(error, "cannot start a process");
    }
    if (child == 0) {
        become_worker(&(Job){work, context}, server, writing);
    }
    *worker = (McpWorker){.pid = child, .reports = fd_take(&reading)};
    return true;
}

void mcp_worker_stop(const McpWorker *worker, bool by_force)
{
    (void)kill(worker->pid, by_force ? SIGKILL : SIGTERM); /* an unreaped child is always there */
}

void mcp_worker_reap(McpWorker *worker)
{
    fd_close(&worker->reports);
    while (waitpid(worker->pid, NULL, 0) < 0 && errno == EINTR) {
    }
}
