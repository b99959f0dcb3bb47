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
} Outing;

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
static Strings command_environment(const Outing *outing)
{
    const char *key = environment_get(&outing->host->environment, E2B_KEY_VARIABLE);
    const Strings granted = transfer_environment(outing->arena, outing->spec);
    Strings passed = {0};
    for (size_t i = 0; i < granted.count; i++) {
        if (!strstr(granted.items[i], key)) {
            strings_push(outing->arena, &passed, granted.items[i]);
        }
    }
    return passed;
}

static const char *describe_job(const Outing *outing)
{
    Arena *arena = outing->arena;
    const Host *host = outing->host;
    const Capabilities *capabilities = outing->spec->capabilities;
    const Strings hosts = capset_values(arena, &capabilities->access, CAP_NET);
    /* A tool has no lasting cache here, and so no lasting sandbox there. */
    const bool reuse = outing->spec->workspace_cache && setting_switch(host, "e2b", "reuse", true);
    const int64_t idle_ms =
        reuse ? setting_duration_ms(host, "e2b", "idle_timeout", USUAL_IDLE_MS) : 0;
    json_t *job = json_new_object(arena);
    json_put_string(arena, job, "template", setting_text(host, "e2b", "template", "base"));
    json_put_strings(arena, job, "hosts", &hosts);
    json_put_number(arena, job, "idle_s", idle_ms / MS_PER_SECOND);
    json_put_number(arena, job, "timeout_ms", capabilities->timeout_ms);
    json_put_number(arena, job, "mark", LOWEST_MARK + (int64_t)randombytes_uniform(LOWEST_MARK));
    json_put_string(arena, job, "outgoing", outing->transfer.outgoing);
    json_put_string(arena, job, "incoming", outing->transfer.incoming);
    json_put_string(arena, job, "unpack",
                    transfer_unpack_script(arena, REMOTE_ROOT, REMOTE_ARCHIVE));
    json_put_string(arena, job, "pack", transfer_pack_script(arena, REMOTE_ROOT, REMOTE_ARCHIVE));
    const char *line = json_line(arena, job);
    json_decref(job);
    return line;
}

static const char *job_file(const Outing *outing, const char *name)
{
    return path_join(outing->arena, outing->transfer.directory, name);
}

static bool prepare(Outing *outing, Error *error)
{
    Arena *arena = outing->arena;
    if (!transfer_begin(arena, outing->spec, &outing->transfer, error) ||
        !fleet_lease(arena, outing->spec, &outing->lease, error)) {
        return false;
    }
    if (outing->lease.spare) {
        strings_push(arena, &outing->notes,
                     "the session's E2B sandbox was in use, so this ran in another");
    }
    const Strings environment = command_environment(outing);
    const char *command = transfer_command(arena, outing->spec, REMOTE_ROOT, &environment);
    const Strings rescue = STRINGS(arena, outing->helper, "rescue", outing->lease.path);
    return private_file_write(job_file(outing, JOB_FILE), describe_job(outing), error) &&
           private_file_write(job_file(outing, COMMAND_FILE), command, error) &&
           client_warden_start(arena, outing->host, &rescue, &outing->warden, error);
}

/* With `hooks`, the owner can stop it. */
static bool take_step(Outing *outing, const char *verb, const RunHooks *hooks, Error *error)
{
    const ClientCall call = {
        .argv = STRINGS(outing->arena, verb, outing->lease.path, outing->transfer.directory),
        .timeout_ms = STEP_PATIENCE_MS,
        .hooks = hooks};
    return fleet_call(outing->arena, outing->host, call, &outing->notes, &outing->stopped, error);
}

/* Any exit code may be the command's, so the helper reports its own failure in a file. */
static RunResult run_command(Outing *outing, Error *error)
{
    Arena *arena = outing->arena;
    const Strings argv =
        STRINGS(arena, outing->helper, "run", outing->lease.path, outing->transfer.directory);
    RunResult result =
        client_supervise(arena, outing->spec, &argv, &(Strings){0}, &outing->hooks, error);
    Text failure = text_new(arena);
    Error none;
    if (result.end == RUN_EXITED &&
        file_read(job_file(outing, FAILURE_FILE), ERROR_MESSAGE_SIZE, &failure, &none)) {
        error_set(error, "%s", text_string(&failure));
        result.end = RUN_FAILED;
    }
    if (result.end == RUN_UNAVAILABLE) {
        result.end = RUN_FAILED;
    }
    return result;
}

/* As on this machine, what a command wrote before it was cut short stays written. */
static void bring_back(Outing *outing, RunResult *result, Error *error)
{
    const RunHooks *hooks = result->end == RUN_INTERRUPTED ? NULL : &outing->hooks;
    if (take_step(outing, "fetch", hooks, error) &&
        transfer_accept(&outing->transfer, &outing->notes, error)) {
        return;
    }
    error_prefix(error, "the command ended with status %d, but its changes were not brought back",
                 result->exit_code);
    if (result->end == RUN_EXITED) {
        result->end = RUN_FAILED;
    } else {
        strings_push(outing->arena, &outing->notes, str_copy(outing->arena, error->message));
    }
}

static void tidy_up(Outing *outing, const char *verb)
{
    Error error;
    if (!take_step(outing, verb, NULL, &error)) {
        strings_pushf(outing->arena, &outing->notes, "%s; `bailiff backend prune` tries again",
                      error.message);
    }
}

static RunResult go_out(Outing *outing, Error *error)
{
    if (!take_step(outing, "open", &outing->hooks, error)) {
        const bool stopped = outing->stopped;
        tidy_up(outing, "abandon");
        if (!stopped) {
            return (RunResult){.end = RUN_FAILED};
        }
        return (RunResult){.end = RUN_INTERRUPTED,
                           .signal = SIGTERM,
                           .exit_code = STATUS_SIGNAL_BASE + SIGTERM,
                           .notes = STRINGS(outing->arena, "stopped by the owner")};
    }
    RunResult result = run_command(outing, error);
    if (result.end != RUN_FAILED && outing->transfer.returns) {
        bring_back(outing, &result, error);
    }
    tidy_up(outing, "close");
    return result;
}

RunResult e2b_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks, Error *error)
{
    const Host *host = spec->places->host;
    if (!e2b_available(arena, host, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    Outing outing = {.arena = arena, .host = host, .spec = spec, .hooks = *hooks, .lease.lock = -1};
    outing.hooks.starting = NULL;
    outing.helper = fleet_helper(arena, spec->places->host, error);
    RunResult result = {.end = RUN_FAILED};
    /* Nothing leaves this machine before the run is on record. */
    if (!outing.helper || (hooks->starting && !hooks->starting(hooks->context, error))) {
        return result;
    }
    if (prepare(&outing, error)) {
        result = go_out(&outing, error);
    }
    client_warden_dismiss(&outing.warden);
    slot_unlock(arena, outing.lease.path, &outing.lease.lock);
    transfer_end(&outing.transfer, &outing.notes);
    strings_extend(arena, &result.notes, &outing.notes);
    return result;
}
