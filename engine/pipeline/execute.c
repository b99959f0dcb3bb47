#include "engine/pipeline/execute.h"

#include "engine/approval/session_paths.h"
#include "engine/approval/sessions.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/variables.h"
#include "engine/pipeline/context.h"
#include "engine/pipeline/execute/background.h"
#include "engine/pipeline/execute/backups.h"
#include "engine/pipeline/execute/directory.h"
#include "engine/pipeline/execute/explanation.h"
#include "engine/pipeline/execute/host_question.h"
#include "engine/pipeline/execute/masking.h"
#include "engine/risk/implied_needs/container_needs.h"
#include "engine/sandbox/cache_lock.h"
#include "engine/sandbox/secret_files.h"

typedef struct {
    Arena *arena;
    const Plan *plan;
    const Frontend *frontend;
    Recorder *recorder;
    HostQuestions hosts;
    BackgroundRun background;
    bool backed_up; /* what it removes has saved versions */
} Execution;

static Strings command_argv(Arena *arena, const CommandText *command)
{
    if (!command->line) {
        return command->argv;
    }
    /* By its path, because PATH may lead into the workspace. --norc, because bash reads ~/.bashrc
     * when its stdin is a socket. */
    const char *bash = file_exists("/bin/bash") ? "/bin/bash" : "bash";
    return STRINGS(arena, bash, "--norc", "-c", "--", command->line, "bash");
}

/* Project code, such as a Makefile, starts package managers too. */
static bool may_use_packages(const Analysis *analysis)
{
    for (size_t i = 0; i < analysis->parts.count; i++) {
        if (analysis->parts.items[i].uses_packages || analysis->parts.items[i].runs_code) {
            return true;
        }
    }
    return false;
}

static bool may_run_git(const Analysis *analysis)
{
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        if (part->runs_code || part->level != RISK_SAFE || str_equal(part->program, "git")) {
            return true;
        }
    }
    return false;
}

/* A directory may hold a link to anywhere. */
static bool may_read_unnamed(const Places *places, const Analysis *analysis)
{
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        if (part->level != RISK_SAFE || part->reads_computed_path || part->altered) {
            return true;
        }
        for (size_t j = 0; j < part->needs.count; j++) {
            const Capability *need = &part->needs.items[j];
            if (need->kind == CAP_READ && (!path_within(places->workspace.root, need->value) ||
                                           file_is_directory(need->value))) {
                return true;
            }
        }
    }
    return may_use_packages(analysis) || !analysis->parts.count;
}

RunSpec run_spec(Arena *arena, const Plan *plan, const PreviewLayers *overlay)
{
    const Context *context = plan->context;
    const Subject *subject = &context->request->subject;
    const Host *host = plan->places->host;
    const bool has_ports = !context->tool && !overlay;
    return (RunSpec){
        .places = plan->places,
        .capabilities = &plan->capabilities,
        .argv = subject->kind == SUBJECT_SNIPPET ? subject->action->argv
                                                 : command_argv(arena, &context->command),
        .line = subject->kind == SUBJECT_COMMAND ? context->command.line : NULL,
        .environment = variables_for_run(arena, host, &plan->capabilities),
        .pinned_hosts = context->engine->config.pinned_hosts,
        .session_tmp = session_tmp_directory(arena, host, context->session),
        .workspace_cache = context->analyser.workspace_cache,
        .may_use_packages = may_use_packages(&plan->analysis),
        .may_run_git = may_run_git(&plan->analysis),
        .may_read_unnamed = may_read_unnamed(plan->places, &plan->analysis),
        .session_ports = has_ports ? session_ports_directory(arena, host, context->session) : NULL,
        .shares_ports = plan->capabilities.background,
        .input = -1,
        .output = -1,
        .errors = -1,
        .preview = overlay,
    };
}

/* The record is written while the sandbox is being built, and before the command can start. */
static bool on_starting(void *context, Error *error)
{
    Execution *run = context;
    if (!recorder_start(run->recorder, error)) {
        return false;
    }
    run->backed_up = backups_take(run->arena, run->plan, run->recorder);
    if (run->plan->warning) {
        frontend_warn(run->frontend, run->plan->warning);
    }
    return true;
}

static void on_output(void *context, Stream stream, const char *bytes, size_t length)
{
    const Execution *run = context;
    recorder_add_output(run->recorder, bytes, length);
    if (run->frontend->on_output) {
        run->frontend->on_output(run->frontend->context, stream, bytes, length);
    }
}

static PollRequest before_poll(void *context, bool readable)
{
    Execution *run = context;
    if (run->frontend->before_poll) {
        return run->frontend->before_poll(run->frontend->context, readable);
    }
    Live *live = claim_live(run->recorder->claim);
    if (readable) {
        live_listen(live);
    }
    PollRequest request = {.fd = live->wake_fifo,
                           .wait_ms = live_publish(live, &run->recorder->output),
                           .stop = live->stop_ordered};
    host_questions_poll(&run->hosts, readable, &request);
    if (run->plan->capabilities.background) {
        background_run_poll(&run->background, readable, &request);
    }
    return request;
}

static Admission admit(void *context, const char *host, int port)
{
    return host_questions_admit(&((Execution *)context)->hosts, host, port);
}

static void on_connected(void *context, const Connection *connection)
{
    recorder_add_connection(((Execution *)context)->recorder, connection);
}

static RunHooks hooks_of(Execution *run)
{
    return (RunHooks){.context = run,
                      .starting = run->plan->capabilities.preview ? NULL : on_starting,
                      .output = on_output,
                      .before_poll = before_poll,
                      .admit = admit,
                      .connected = on_connected};
}

/* A run that can write git's index could have a secret file pass for a tracked one. */
static bool needs_marks(const Backend *backend, const RunSpec *spec)
{
    return !spec->preview && (backend->guards(spec->places->host) & GUARD_SENSITIVE_PATHS) &&
           capset_has_kind(&spec->capabilities->access, CAP_WRITE);
}

static RunResult run_on_backend(Execution *run, RunSpec *spec, Error *error)
{
    const Backend *backend = run->plan->backend;
    const RunHooks hooks = hooks_of(run);
    RunMarks marks = {.lock = -1};
    if (needs_marks(backend, spec) && !secret_files_mark(run->arena, spec, &marks, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    AUTO_CLOSE int cache =
        spec->workspace_cache ? cache_hold(run->arena, spec->workspace_cache) : -1;
    (void)cache;
    spec->secrets = masking_begin(run->arena, run->plan);
    RunResult result = backend->execute(run->arena, spec, &hooks, error);
    masking_end(run->arena, spec, &result);
    spec->secrets = NULL;
    host_questions_withdraw(&run->hosts);
    secret_marks_end(run->arena, spec->places->host, &marks, &result.notes);
    return result;
}

static RunResult run_and_explain(Execution *run, RunSpec *spec, Error *error)
{
    spec->trace = explanation_trace(run->arena, run->plan);
    RunResult result = run_on_backend(run, spec, error);
    explanation_add(run->plan, spec, run->frontend, run->recorder, &result);
    return result;
}

static RunResult run_tool(Execution *run, RunSpec *spec, Error *error)
{
    const Context *context = run->plan->context;
    Scratch scratch = {0};
    RunResult result = {.end = RUN_FAILED};
    if (tool_isolate(run->arena, context->tool, &scratch, spec, error)) {
        result = run_and_explain(run, spec, error);
    }
    scratch_close(run->arena, &scratch, false, &result.notes);
    tool_count_success(context->engine, run->arena, context->tool, &result);
    return result;
}

static RunResult run_command(Execution *run, RunSpec *spec, Error *error)
{
    Arena *arena = run->arena;
    container_needs_export(arena, spec->places->host, &run->plan->analysis, spec->capabilities,
                           &spec->environment);
    const char *directory_file =
        run->frontend->on_directory ? directory_watch(arena, run->plan->backend, spec) : NULL;
    const RunResult result = run_and_explain(run, spec, error);
    if (run->backed_up) {
        backups_tidy(run->arena, run->plan, run->recorder);
    }
    if (directory_file) {
        directory_report(arena, directory_file, run->frontend);
    }
    return result;
}

static void note_withheld(Arena *arena, Recorder *recorder)
{
    const CapSet *withheld = &recorder->record->withheld;
    for (size_t i = 0; i < withheld->count; i++) {
        recorder_note(recorder,
                      str_format(arena, "the owner withheld %s %s, so it ran without that",
                                 CAP_KIND_NAMES[withheld->items[i].kind],
                                 withheld->items[i].value));
    }
}

RunResult execute(Arena *arena, const Clearance *clearance, const Frontend *frontend,
                  Recorder *recorder, Error *error)
{
    const Plan *plan = clearance_plan(clearance);
    const Context *context = plan->context;
    if (!session_resume(context->engine->store, context->session, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    note_withheld(arena, recorder);
    places_rescan_if_old(plan->places);
    Execution run = {
        arena,
        plan,
        frontend,
        recorder,
        .hosts = {.run = plan, .frontend = frontend, .recorder = recorder},
        .background = {.frontend = frontend, .recorder = recorder, .session = context->session}};
    RunSpec spec = run_spec(arena, plan, clearance_overlay(clearance));
    spec.input = frontend->input;
    spec.output = frontend->output;
    spec.errors = frontend->errors;
    if (spec.preview) {
        return run_on_backend(&run, &spec, error);
    }
    const Subject *subject = &context->request->subject;
    if (subject->kind == SUBJECT_FILE_ACCESS) {
        const RunHooks hooks = hooks_of(&run);
        return action_perform(arena, subject->action, &spec, &hooks, error);
    }
    return (subject->kind == SUBJECT_TOOL ? run_tool : run_command)(&run, &spec, error);
}
