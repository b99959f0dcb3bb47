/* The verb `run`. This thread follows the output. Since a slow reader may hold it up, another sends
 * the input, and a third passes signals on and renews the sandbox's lease. */
#include "backends/e2b/helper/control.h"
#include "backends/e2b/helper/envd.h"
#include "backends/e2b/helper/scripts.h"
#include "backends/e2b/helper/task.h"
#include "engine/base/file.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    INPUT_PIECE = 64 * 1024,
    RENEWAL_MS = 60 * 1000,
    BACKSTOP_MS = 30 * 1000, /* Bailiff keeps the time; envd does so only if it has gone */
    LONGEST_TIMEOUT_MS = INT32_MAX,
    STATUS_SIGNAL_BASE = 128,
};

static const struct {
    int number;
    const char *name;
} RELAYED[] = {{SIGHUP, "HUP"}, {SIGINT, "INT"}, {SIGQUIT, "QUIT"}, {SIGTERM, "TERM"}};

/* Static, because the handler needs it and the threads last until the process ends. */
static struct {
    Sandbox sandbox;
    int64_t mark;
    int64_t pid;
    bool has_input;
    bool started;
    int wake_pipe[2]; /* carries a signal's number, or 0 to renew the lease */
    atomic_int last_signal;
    atomic_bool input_lost;
    Error input_error; /* set before `input_lost` */
} shared;

static void wake_watcher(int number)
{
    const int saved = errno;
    const char byte = (char)number;
    if (number != 0) {
        shared.last_signal = number;
    }
    if (!fd_write_all(shared.wake_pipe[1], &byte, 1)) {
        _exit(STATUS_SIGNAL_BASE + SIGKILL); /* Bailiff then kills the command */
    }
    errno = saved;
}

static bool relay(Service *service, int number, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(RELAYED); i++) {
        if (RELAYED[i].number == number) {
            const char *script = script_signal(service->arena, shared.mark, RELAYED[i].name);
            return envd_script(service, &shared.sandbox, script, NULL, error);
        }
    }
    return control_set_lifetime(service, &shared.sandbox, LEASE_S, NULL, error);
}

static bool relay_and_renew(Arena *arena, void *context, Error *error)
{
    (void)context;
    for (;;) {
        struct pollfd wake_pipe = {.fd = shared.wake_pipe[0], .events = POLLIN};
        char number = 0;
        if (poll(&wake_pipe, 1, RENEWAL_MS) > 0 && read(wake_pipe.fd, &number, 1) != 1) {
            continue;
        }
        AUTO_ARENA Arena *scratch = arena_child(arena);
        Service service;
        const bool relayed =
            service_open(scratch, &service, error) && relay(&service, number, error);
        service_close(&service);
        /* A renewal can wait for the next. A signal must end the run one way or another. */
        if (!relayed && number != 0) {
            _exit(STATUS_SIGNAL_BASE + number);
        }
    }
}

static size_t read_input(char *piece)
{
    for (;;) {
        const ssize_t count = read(STDIN_FILENO, piece, INPUT_PIECE);
        if (count >= 0 || (errno != EINTR && errno != EAGAIN)) {
            return count > 0 ? (size_t)count : 0;
        }
        (void)poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1); /* a pause */
    }
}

static bool send_input(Arena *arena, void *context, Error *error)
{
    (void)context;
    Service service;
    char *piece = arena_alloc(arena, INPUT_PIECE);
    size_t length = INPUT_PIECE;
    Delivery delivery = service_open(arena, &service, error) ? DELIVERED : DELIVERY_LOST;
    while (delivery == DELIVERED && length > 0) {
        length = read_input(piece);
        delivery = envd_send_input(&service, &shared.sandbox, shared.pid, piece, length, error);
    }
    service_close(&service);
    return delivery != DELIVERY_LOST;
}

static void *watch_thread(void *unused)
{
    AUTO_ARENA Arena *arena = arena_new();
    Error error;
    if (!arena || !arena_guard(arena, relay_and_renew, NULL, &error)) {
        _exit(STATUS_SIGNAL_BASE + SIGKILL); /* out of memory */
    }
    return unused;
}

/* A command must neither wait for input that is lost, nor take a part for the whole. */
static void *input_thread(void *unused)
{
    AUTO_ARENA Arena *arena = arena_new();
    error_set(&shared.input_error, "out of memory");
    if (!arena || !arena_guard(arena, send_input, NULL, &shared.input_error)) {
        shared.input_lost = true;
        wake_watcher(SIGTERM);
    }
    return unused;
}

static bool start_thread(void *(*work)(void *))
{
    pthread_t thread;
    return pthread_create(&thread, NULL, work, NULL) == 0 && pthread_detach(thread) == 0;
}

/* Until now a signal ends the helper, and Bailiff sees to the rest. */
static void on_started(void *context, int64_t pid)
{
    (void)context;
    if (shared.started) {
        return;
    }
    shared.started = true;
    shared.pid = pid;
    const struct sigaction action = {.sa_handler = wake_watcher, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(RELAYED); i++) {
        (void)sigaction(RELAYED[i].number, &action, NULL); /* the arguments are valid */
    }
    if (shared.has_input && !start_thread(input_thread)) {
        error_set(&shared.input_error, "cannot start a thread");
        shared.input_lost = true;
        wake_watcher(SIGTERM);
    }
}

static void on_idling(void *context)
{
    (void)context;
    wake_watcher(0);
}

static bool on_output(void *context, int stream, const char *bytes, size_t length, Error *error)
{
    Task *task = context;
    if (fd_write_all(stream, bytes, length)) {
        return true;
    }
    task->signal = errno == EPIPE ? SIGPIPE : 0;
    return error_errno(error, "cannot pass on the command's output");
}

bool task_run(Task *task, Error *error)
{
    if (!task->sandbox.id) {
        return error_set(error, "the sandbox was destroyed before the command began");
    }
    shared.sandbox = task->sandbox;
    shared.mark = json_get_number(task->job, "mark");
    shared.has_input = !fd_is_null_device(STDIN_FILENO);
    if (pipe(shared.wake_pipe) != 0 || !start_thread(watch_thread)) {
        return error_set(error, "cannot start a thread");
    }
    const int64_t limit_ms = json_get_number(task->job, "timeout_ms");
    const Process process = {
        .script = script_run(task->arena, shared.mark),
        .timeout_ms = limit_ms > 0 && limit_ms < LONGEST_TIMEOUT_MS ? limit_ms + BACKSTOP_MS : 0,
        .has_input = shared.has_input,
        .listener = {task, on_output, on_started, on_idling},
    };
    if (!envd_start(&task->service, &task->sandbox, &process, &task->status, error)) {
        /* A reader that has gone ends the command, as it would here. */
        return task->signal == SIGPIPE || error_prefix(error, "lost the command on E2B");
    }
    const int number = shared.last_signal;
    if (shared.input_lost && task->status != 0) {
        return error_set(error, "cannot send the command its input: %s",
                         shared.input_error.message);
    }
    task->signal = task->status == STATUS_SIGNAL_BASE + number ? number : 0;
    return true;
}
