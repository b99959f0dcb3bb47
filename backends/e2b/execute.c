#include "backends/e2b/execute.h"

#include "backends/common/transfer/transfer.h"
#include "backends/e2b/fleet.h"
#include "backends/e2b/job.h"
#include "backends/e2b/slot.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <signal.h>
#include <sodium.h>
#include <string.h>

enum {
    USUAL_IDLE_MS = 5 * 60 * MS_PER_SECOND,
    STEP_PATIENCE_MS = 15 * 60 * MS_PER_SECOND,
    LOWEST_MARK = 1000000000, /* as seconds of processor time, thirty years */
    STATUS_SIGNAL_BASE = 128,
};

typedef struct {
    Arena *arena;
    const Host *host;
    const RunSpec *spec;
    RunHooks hooks; /* without those that are called once */
    const char *helper;
    Transfer transfer;
    Lease lease;
    ClientWarden warden;
    Strings notes;
    bool stopped;
} RemoteRun;

bool e2b_available(Arena *arena, const Host *host, Error *why)
{
    const char *key = environment_get(&host->environment, E2B_KEY_VARIABLE);
    if (!key || !*key) {
        return error_set(why, "set " E2B_KEY_VARIABLE " to the key of an E2B account");
    }
    const ClientCall call = {.argv = STRINGS(arena, "check")};
    return fleet_call(arena, host, call, &(Strings){0}, NULL, why);
}

/* The key stays here under any name, whatever the run was granted. */
static Strings command_environment(const RemoteRun *run)
{
    const char *key = environment_get(&run->host->environment, E2B_KEY_VARIABLE);
    const Strings granted = transfer_environment(run->arena, run->spec);
    Strings passed = {0};
    for (size_t i = 0; i < granted.count; i++) {
        if (!strstr(granted.items[i], key)) {
            strings_push(run->arena, &passed, granted.items[i]);
        }
    }
    return passed;
}

static const char *describe_job(const RemoteRun *run)
{
    Arena *arena = run->arena;
    const Host *host = run->host;
    const Capabilities *capabilities = run->spec->capabilities;
    const Strings hosts = capset_values(arena, &capabilities->access, CAP_NET);
    /* A tool has no lasting cache here, and so no lasting sandbox there. */
    const bool reuse = run->spec->workspace_cache && setting_switch(host, "e2b", "reuse", true);
    const int64_t idle_ms =
        reuse ? setting_duration_ms(host, "e2b", "idle_timeout", USUAL_IDLE_MS) : 0;
    json_auto_t *job = json_new_object(arena);
    json_put_string(arena, job, "template", setting_text(host, "e2b", "template", "base"));
    json_put_strings(arena, job, "hosts", &hosts);
    json_put_number(arena, job, "idle_s", idle_ms / MS_PER_SECOND);
    json_put_number(arena, job, "timeout_ms", capabilities->timeout_ms);
    json_put_number(arena, job, "mark", LOWEST_MARK + (int64_t)randombytes_uniform(LOWEST_MARK));
    json_put_string(arena, job, "outgoing", run->transfer.outgoing);
    json_put_string(arena, job, "incoming", run->transfer.incoming);
    json_put_string(arena, job, "unpack",
                    transfer_unpack_script(arena, REMOTE_ROOT, REMOTE_ARCHIVE));
    json_put_string(arena, job, "pack", transfer_pack_script(arena, REMOTE_ROOT, REMOTE_ARCHIVE));
    return json_line(arena, job);
}

static const char *job_file(const RemoteRun *run, const char *name)
{
    return path_join(run->arena, run->transfer.directory, name);
}

static bool prepare(RemoteRun *run, Error *error)
{
    Arena *arena = run->arena;
    if (!transfer_begin(arena, run->spec, &run->transfer, error) ||
        !fleet_lease(arena, run->spec, &run->lease, error)) {
        return false;
    }
    if (run->lease.spare) {
        strings_push(arena, &run->notes,
                     "the session's E2B sandbox was in use, so this ran in another");
    }
    const Strings environment = command_environment(run);
    const char *command = transfer_command(arena, run->spec, REMOTE_ROOT, &environment);
    const Strings rescue = STRINGS(arena, run->helper, "rescue", run->lease.path);
    return private_file_write(job_file(run, JOB_FILE), describe_job(run), error) &&
           private_file_write(job_file(run, COMMAND_FILE), command, error) &&
           client_warden_start(arena, run->host, &rescue, &run->warden, error);
}

/* With `hooks`, the owner can stop it. */
static bool take_step(RemoteRun *run, const char *verb, const RunHooks *hooks, Error *error)
{
    const ClientCall call = {
        .argv = STRINGS(run->arena, verb, run->lease.path, run->transfer.directory),
        .timeout_ms = STEP_PATIENCE_MS,
        .hooks = hooks};
    return fleet_call(run->arena, run->host, call, &run->notes, &run->stopped, error);
}

/* Any exit code may be the command's, so the helper reports its own failure in a file. */
static RunResult run_command(RemoteRun *run, Error *error)
{
    Arena *arena = run->arena;
    const Strings argv =
        STRINGS(arena, run->helper, "run", run->lease.path, run->transfer.directory);
    RunResult result = client_supervise(arena, run->spec, &argv, &(Strings){0}, &run->hooks, error);
    Text failure = text_new(arena);
    Error none;
    if (result.end == RUN_EXITED &&
        file_read(job_file(run, FAILURE_FILE), ERROR_MESSAGE_SIZE, &failure, &none)) {
        error_set(error, "%s", text_string(&failure));
        result.end = RUN_FAILED;
    }
    if (result.end == RUN_UNAVAILABLE) {
        result.end = RUN_FAILED;
    }
    return result;
}

/* As on this machine, what a command wrote before it was cut short stays written. */
static void bring_back(RemoteRun *run, RunResult *result, Error *error)
{
    const RunHooks *hooks = result->end == RUN_INTERRUPTED ? NULL : &run->hooks;
    if (take_step(run, "fetch", hooks, error) &&
        transfer_accept(&run->transfer, &run->notes, error)) {
        return;
    }
    error_prefix(error, "the command ended with status %d, but its changes were not brought back",
                 result->exit_code);
    if (result->end == RUN_EXITED) {
        result->end = RUN_FAILED;
    } else {
        strings_push(run->arena, &run->notes, str_copy(run->arena, error->message));
    }
}

static void tidy_up(RemoteRun *run, const char *verb)
{
    Error error;
    if (!take_step(run, verb, NULL, &error)) {
        strings_pushf(run->arena, &run->notes, "%s; `bailiff backend prune` tries again",
                      error.message);
    }
}

static RunResult use_sandbox(RemoteRun *run, Error *error)
{
    if (!take_step(run, "open", &run->hooks, error)) {
        const bool stopped = run->stopped;
        tidy_up(run, "abandon");
        if (!stopped) {
            return (RunResult){.end = RUN_FAILED};
        }
        return (RunResult){.end = RUN_INTERRUPTED,
                           .signal = SIGTERM,
                           .exit_code = STATUS_SIGNAL_BASE + SIGTERM,
                           .notes = STRINGS(run->arena, "stopped by the owner")};
    }
    RunResult result = run_command(run, error);
    if (result.end != RUN_FAILED && run->transfer.returns) {
        bring_back(run, &result, error);
    }
    tidy_up(run, "close");
    return result;
}

RunResult e2b_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks, Error *error)
{
    const Host *host = spec->places->host;
    if (!e2b_available(arena, host, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    RemoteRun run = {.arena = arena, .host = host, .spec = spec, .hooks = *hooks, .lease.lock = -1};
    run.hooks.starting = NULL;
    run.helper = fleet_helper(arena, spec->places->host, error);
    RunResult result = {.end = RUN_FAILED};
    /* Nothing leaves this machine before the run is on record. */
    if (!run.helper || (hooks->starting && !hooks->starting(hooks->context, error))) {
        return result;
    }
    if (prepare(&run, error)) {
        result = use_sandbox(&run, error);
    }
    client_warden_dismiss(&run.warden);
    slot_unlock(arena, run.lease.path, &run.lease.lock);
    transfer_end(&run.transfer, &run.notes);
    strings_extend(arena, &result.notes, &run.notes);
    return result;
}
