#include "engine/pipeline/run.h"

#include "engine/approval/session_paths.h"
#include "engine/approval/sessions.h"
#include "engine/base/file.h"
#include "engine/caps/variables.h"
#include "engine/risk/implied_needs/container_needs.h"
#include "engine/sandbox/cache_lock.h"
#include "engine/session/session_ports.h"

#include <string.h>

/* More than is stored, so that a secret across the cut is still recognised. */
enum { KEPT_OUTPUT_BYTES = STORED_OUTPUT_BYTES + 8 * 1024 };

/* The record is written while the sandbox is being built, and before the command can start. */
static bool on_starting(void *context, Error *error)
{
    Run *run = context;
    if (!run->claim && !run_store(run, OUTCOME_RUNNING, error)) {
        return false;
    }
    run_keep(run);
    if (run->plan.warning && run->frontend->on_warning) {
        run->frontend->on_warning(run->frontend->context, run->plan.warning);
    }
    return true;
}

void run_keep_tail(Text *tail, size_t kept, const char *bytes, size_t length)
{
    if (length >= kept) {
        bytes += length - kept;
        length = kept;
        text_truncate(tail, 0);
    } else if (tail->length + length > kept * 3) {
        memmove(tail->bytes, tail->bytes + tail->length - kept, kept);
        text_truncate(tail, kept);
    }
    text_add_bytes(tail, bytes, length);
}

static void on_output(void *context, Stream stream, const char *bytes, size_t length)
{
    Run *run = context;
    run_keep_tail(&run->output, KEPT_OUTPUT_BYTES, bytes, length);
    if (run->claim) {
        claim_live(run->claim)->grown = true;
    }
    if (run->frontend->on_output) {
        run->frontend->on_output(run->frontend->context, stream, bytes, length);
    }
}

static PollRequest before_poll(void *context, bool readable)
{
    Run *run = context;
    Live *live = claim_live(run->claim);
    if (readable) {
        live_listen(live);
    }
    PollRequest poll_request = {.fd = live->wake_fifo,
                                .wait_ms = live_publish(live, &run->output),
                                .stop = live->stop_ordered};
    run_attend_questions(run, readable, &poll_request);
    run_background_attend(run, readable, &poll_request);
    return poll_request;
}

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

RunSpec run_spec(const Run *run, const Capabilities *capabilities)
{
    Arena *arena = run->arena;
    const Places *places = run->judge->places;
    const Action *action = run->request->action;
    return (RunSpec){
        .places = places,
        .capabilities = capabilities,
        .argv = action ? action->argv : command_argv(arena, &run->request->command),
        .line = action || run->tool ? NULL : run->request->command.line,
        .environment = variables_for_run(arena, places->host, capabilities),
        .pinned_hosts = run->judge->engine->config.pinned_hosts,
        .session_tmp = session_tmp_directory(arena, places->host, run->judge->session),
        .workspace_cache = run->judge->analyser.workspace_cache,
        .may_use_packages = may_use_packages(&run->plan.analysis),
        .session_ports =
            run->tool ? NULL : session_ports_directory(arena, places->host, run->judge->session),
        .shares_ports = run->request->background,
        .input = run->frontend->input,
        .output = run->frontend->output,
        .errors = run->frontend->errors,
    };
}

RunHooks run_hooks(Run *run)
{
    return (RunHooks){.context = run,
                      .starting = on_starting,
                      .output = on_output,
                      .before_poll = before_poll,
                      .admit = run_admit,
                      .connected = run_connected};
}

RunResult run_execute(Run *run, Error *error)
{
    Arena *arena = run->arena;
    if (!session_resume(run->store, run->judge->session, &(bool){false}, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    const Places *places = run->judge->places;
    const Action *action = run->request->action;
    RunSpec spec = run_spec(run, &run->record->capabilities);
    const RunHooks hooks = run_hooks(run);
    if (action && action->perform) {
        return action_perform(arena, action, &spec, &hooks, error);
    }
    if (run->tool) {
        return run_tool_execute(run, &spec, &hooks, error);
    }
    container_needs_export(arena, places->host, &run->plan.analysis, spec.capabilities,
                           &spec.environment);
    AUTO_CLOSE int cache = cache_hold(arena, spec.workspace_cache);
    (void)cache;
    const char *directory_file = run_directory_watch(run, &spec);
    const RunResult result = run_explained(run, &spec, &hooks, error);
    run_keep_settle(run);
    if (directory_file) {
        run_directory_report(run, directory_file);
    }
    return result;
}

bool run_finish(Run *run, const RunResult *result, Error *error)
{
    static const Outcome OUTCOMES[] = {
        [RUN_EXITED] = OUTCOME_SUCCESS,
        [RUN_TIMED_OUT] = OUTCOME_TIMEOUT,
        [RUN_OVER_LIMIT] = OUTCOME_ERROR,
        [RUN_INTERRUPTED] = OUTCOME_INTERRUPTED,
    };
    Record *record = run->record;
    run_withdraw_questions(run);
    strings_extend(run->arena, &record->notes, &result->notes);
    if (result->ctrl_c != CTRL_C_NONE && run->frontend->on_ctrl_c) {
        run->frontend->on_ctrl_c(run->frontend->context, result->ctrl_c);
    }
    if (result->end == RUN_FAILED || result->end == RUN_UNAVAILABLE) {
        return run_fail(run, error);
    }
    record->outcome = OUTCOMES[result->end];
    record->exit_code = result->exit_code;
    record->duration_ms = result->duration_ms;
    if (!run->claim) {
        return run_store(run, record->outcome, error);
    }
    if (run->tool) {
        run_tool_count(run);
    }
    /* The command has run, so its status stands. To report a failure would invite a second run. */
    if (!claim_finish(run->claim, &run->output, error)) {
        strings_push(run->arena, &record->notes,
                     str_format(run->arena, "the command ran, but its end was not recorded: %s",
                                error->message));
    }
    return true;
}
