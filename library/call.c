#include "library/call.h"

#include "backends/registry.h"
#include "engine/base/text.h"
#include "library/gateway/program.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct Bailiff {
    Arena *arena;
    Strings environment;
    Error error;
};

typedef struct {
    const char *const *environment;
    Bailiff *bailiff;
} Opening;

typedef struct {
    Call call;
    CallTask task;
    const void *arguments;
} Job;

const char *bailiff_version(void)
{
    return BAILIFF_VERSION;
}

static bool make_handle(Arena *arena, void *context, Error *error)
{
    (void)error; /* only memory can fail */
    Opening *opening = context;
    Bailiff *bailiff = ARENA_NEW(arena, Bailiff);
    bailiff->arena = arena;
    for (const char *const *entry = opening->environment; entry && *entry; entry++) {
        strings_push(arena, &bailiff->environment, str_copy(arena, *entry));
    }
    opening->bailiff = bailiff;
    return true;
}

Bailiff *bailiff_open(const char *const *environment)
{
    Opening opening = {.environment = environment ? environment : (const char *const *)environ};
    Arena *arena = arena_new();
    Error error;
    if (!arena || !arena_guard(arena, make_handle, &opening, &error)) {
        arena_free(arena);
        return NULL;
    }
    return opening.bailiff;
}

void bailiff_close(Bailiff *bailiff)
{
    if (bailiff) {
        arena_free(bailiff->arena);
    }
}

const char *bailiff_error(const Bailiff *bailiff)
{
    return bailiff ? bailiff->error.message : "out of memory";
}

/* Returns it as an absolute path. */
static const char *find_directory(Arena *arena, const char *path, Error *error)
{
    char absolute[PATH_MAX];
    struct stat status;
    if (!realpath(path, absolute) || stat(absolute, &status) != 0) {
        error_errno(error, "cwd %s", path);
        return NULL;
    }
    if (!S_ISDIR(status.st_mode)) {
        error_set(error, "cwd %s: it is not a directory", path);
        return NULL;
    }
    return str_copy(arena, absolute);
}

bool call_open_engine(Call *call, const char *cwd, Error *error)
{
    const char *directory = cwd ? find_directory(call->arena, cwd, error) : NULL;
    if (cwd && !directory) {
        return false;
    }
    call->engine =
        engine_open(call->arena, &call->bailiff->environment, directory, &BUILT_IN_BACKENDS, error);
    if (call->engine) {
        call->engine->host.embedded = true;
        call->engine->host.gateway_program = gateway_program_find;
    }
    return call->engine != NULL;
}

static bool do_job(Arena *arena, void *context, Error *error)
{
    (void)arena; /* the call has both */
    Job *job = context;
    return job->task(&job->call, job->arguments, error);
}

static bool guard_reports(Arena *arena, void *context, Error *error)
{
    (void)arena;
    Job *job = context;
    return arena_guard(job->call.reports, do_job, job, error);
}

bool call_make(Bailiff *bailiff, CallTask task, const void *arguments, BailiffReport **report)
{
    if (report) {
        *report = NULL;
    }
    if (!bailiff) {
        return false;
    }
    Job job = {{.bailiff = bailiff, .arena = arena_new(), .reports = arena_new()}, task, arguments};
    Call *call = &job.call;
    Error error = {"out of memory"};

    thread_state_enter(&call->thread_state);
    const bool succeeded =
        call->arena && call->reports && arena_guard(call->arena, guard_reports, &job, &error);
    engine_close(call->engine);
    arena_free(call->arena);
    if (succeeded && report && call->report) {
        *report = call->report;
    } else {
        arena_free(call->reports);
    }
    bailiff->error = succeeded ? (Error){""} : error;
    thread_state_leave(&call->thread_state);
    return succeeded;
}
