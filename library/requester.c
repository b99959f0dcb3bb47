/* The requester's side: bailiff_check() and bailiff_run(). */
#include "engine/pipeline/pipeline.h"
#include "engine/pipeline/recorder.h"
#include "library/call.h"
#include "library/report.h"
#include "library/request.h"

#include <unistd.h>

typedef struct {
    Call *call;
    BailiffRequest given;
    Record record;
    Strings warnings;
    bool stopped;
} Runner;

static bool check(Call *call, const void *arguments, Error *error)
{
    BailiffRequest given;
    Request request;
    if (!request_import(call->arena, arguments, &given, &request, error) ||
        !call_open_engine(call, given.cwd, error)) {
        return false;
    }
    const Checker *checker = pipeline_checker(call->engine, call->arena, &request, error);
    const Plan *plan =
        checker ? pipeline_check(checker, call->arena, &request.subject.command, error) : NULL;
    if (!plan) {
        return false;
    }
    const Record record = record_from_plan(call->arena, plan);
    call->report = report_new(call->reports, &record);
    return true;
}

BailiffReport *bailiff_check(Bailiff *bailiff, const BailiffRequest *request)
{
    BailiffReport *report = NULL;
    call_make(bailiff, check, request, &report);
    return report;
}

static void note_warning(void *context, const char *warning)
{
    Runner *runner = context;
    Arena *arena = runner->call->arena;
    strings_push(arena, &runner->warnings, str_copy(arena, warning));
}

static void pass_output(void *context, Stream stream, const char *bytes, size_t length)
{
    Runner *runner = context;
    if (runner->stopped) {
        return;
    }
    const int number = stream == STREAM_OUTPUT ? STDOUT_FILENO : STDERR_FILENO;
    thread_state_leave(&runner->call->thread_state);
    runner->stopped = !runner->given.on_output(runner->given.context, number, bytes, length);
    thread_state_enter(&runner->call->thread_state);

    Error error;
    if (runner->stopped && !queue_stop(runner->call->engine->store, runner->record.id, &error)) {
        error_prefix(&error, "the command could not be stopped");
        note_warning(runner, error.message);
    }
}

static int announce_wait(void *context, const Record *record)
{
    Runner *runner = context;
    const BailiffReport *report = report_new(runner->call->arena, record);
    thread_state_leave(&runner->call->thread_state);
    runner->given.on_waiting(runner->given.context, report);
    thread_state_enter(&runner->call->thread_state);
    return -1;
}

static bool run(Call *call, const void *arguments, Error *error)
{
    Runner runner = {.call = call};
    Request request;
    if (!request_import(call->arena, arguments, &runner.given, &request, error) ||
        !call_open_engine(call, runner.given.cwd, error)) {
        return false;
    }
    const Frontend frontend = {
        .context = &runner,
        .input = -1,
        .output = -1,
        .errors = -1,
        .on_output = runner.given.on_output ? pass_output : NULL,
        .on_warning = note_warning,
        .on_waiting = runner.given.on_waiting ? announce_wait : NULL,
    };
    if (!pipeline_run(call->engine, call->arena, &request, &frontend, &runner.record, error)) {
        return false;
    }
    strings_extend(call->arena, &runner.record.notes, &runner.warnings);
    call->report = report_new(call->reports, &runner.record);
    return true;
}

BailiffReport *bailiff_run(Bailiff *bailiff, const BailiffRequest *request)
{
    BailiffReport *report = NULL;
    call_make(bailiff, run, request, &report);
    return report;
}
