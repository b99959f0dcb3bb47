/* bailiff-e2b: see backends/e2b/job.h. */
#include "backends/e2b/helper/task.h"
#include "backends/e2b/job.h"
#include "engine/base/path.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { STATUS_FAILED = 125, SHORTEST_FRAGMENT = 8 };

static const struct {
    const char *name;
    Verb *perform;
    size_t operands;
} VERBS[] = {
    {"check", NULL, 0},           {"open", task_open, 2},     {"run", task_run, 2},
    {"fetch", task_fetch, 2},     {"close", task_close, 2},   {"destroy", task_destroy, 1},
    {"abandon", task_abandon, 1}, {"rescue", task_rescue, 1},
};

typedef struct {
    Task task;
    const char *const *argv;
} Invocation;

/* How much of a secret stands at `text`: all of it, or a start that was cut short, or none. */
static size_t secret_length(const Strings *secrets, const char *text)
{
    for (size_t i = 0; i < secrets->count; i++) {
        const char *secret = secrets->items[i];
        size_t same = 0;
        while (secret[same] && secret[same] == text[same]) {
            same++;
        }
        if (same > 0 && (!secret[same] || same >= SHORTEST_FRAGMENT)) {
            return same;
        }
    }
    return 0;
}

/* One line, without secrets: a service's error may quote what it was sent. */
static const char *fit_to_show(const Task *task, const char *message)
{
    Text shown = text_new(task->arena);
    while (*message) {
        const size_t hidden = secret_length(&task->secrets, message);
        if (hidden > 0) {
            text_add(&shown, "***");
        } else {
            text_add_bytes(&shown, *message == '\n' ? " " : message, 1);
        }
        message += hidden > 0 ? hidden : 1;
    }
    return text_string(&shown);
}

static bool load(Task *task, const Strings *operands, size_t needed, Error *error)
{
    Arena *arena = task->arena;
    task->slot = needed > 0 ? operands->items[0] : NULL;
    task->directory = needed > 1 ? operands->items[1] : NULL;
    if (!service_open(arena, &task->service, error)) {
        return false;
    }
    strings_push(arena, &task->secrets, task->service.key);
    task->sandbox = task->slot ? slot_read(arena, task->slot) : (Sandbox){0};
    if (task->sandbox.token) {
        strings_push(arena, &task->secrets, task->sandbox.token);
    }
    if (!task->directory) {
        return true;
    }
    task->job = json_load_file(path_join(arena, task->directory, JOB_FILE), 0, NULL);
    return task->job || error_set(error, "cannot read the job in %s", task->directory);
}

static bool dispatch(Task *task, const char *const *argv, Error *error)
{
    for (size_t i = 0; *argv && i < COUNT_OF(VERBS); i++) {
        const Strings operands = strings_from_array(task->arena, argv + 1);
        if (str_equal(*argv, VERBS[i].name) && operands.count >= VERBS[i].operands) {
            return load(task, &operands, VERBS[i].operands, error) &&
                   (!VERBS[i].perform || VERBS[i].perform(task, error));
        }
    }
    return error_set(error, E2B_HELPER " is a part of Bailiff, and is not for running by hand");
}

static bool serve(Arena *arena, void *context, Error *error)
{
    Invocation *invocation = context;
    Task *task = &invocation->task;
    task->arena = arena;
    const bool done = dispatch(task, invocation->argv, error);
    for (size_t i = 0; i < task->notes.count; i++) {
        (void)dprintf(STDOUT_FILENO, "%s\n", fit_to_show(task, task->notes.items[i]));
    }
    if (done) {
        return true;
    }
    const char *message = fit_to_show(task, error->message);
    task->status = STATUS_FAILED;
    if (task->directory && str_equal(*invocation->argv, "run") &&
        private_file_write(path_join(arena, task->directory, FAILURE_FILE), message, error)) {
        return true;
    }
    return error_set(error, "%s", message);
}

int main(int argc, char **argv)
{
    Arena *arena = arena_new();
    Invocation invocation = {.argv = (const char *const *)argv + 1};
    Error error = {E2B_HELPER " cannot start"};
    if (argc < 1 || !arena || signal(SIGPIPE, SIG_IGN) == SIG_ERR ||
        curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK ||
        !arena_guard(arena, serve, &invocation, &error)) {
        (void)dprintf(STDERR_FILENO, "%s\n", error.message);
        _exit(STATUS_FAILED);
    }
    const int number = invocation.task.signal;
    if (number != 0 && signal(number, SIG_DFL) != SIG_ERR) {
        (void)raise(number); /* it does not return */
    }
    /* Not exit(), whose handlers would take the TLS library from under the other threads. */
    _exit(invocation.task.status);
}
