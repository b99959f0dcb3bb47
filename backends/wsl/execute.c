#include "backends/wsl/execute.h"

#include "backends/common/transfer/transfer.h"
#include "backends/wsl/cell.h"
#include "backends/wsl/distro.h"
#include "engine/base/path.h"

#include <signal.h>

enum { STATUS_SIGNAL_BASE = 128 };

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    const RunHooks *hooks;
    Error *error;
    Cell cell;
    Transfer transfer;
    RunResult result;
} RemoteRun;

/* The copy has the workspace's own path, so that absolute paths work. It may never cover the
 * distro's system, though, from which root still has to run `su`. */
static const char *choose_place(Arena *arena, const char *workspace)
{
    const Strings system = STRINGS(arena, "/bin", "/dev", "/etc", "/lib", "/lib32", "/lib64",
                                   "/libx32", "/proc", "/sbin", "/usr");
    return str_equal(workspace, "/") || path_within_any(&system, workspace) ? "/workspace"
                                                                            : workspace;
}

static void note_stop(RemoteRun *run, const ClientReply *reply)
{
    if (reply->stopped) {
        run->result = (RunResult){.end = RUN_INTERRUPTED,
                                  .signal = SIGTERM,
                                  .exit_code = STATUS_SIGNAL_BASE + SIGTERM,
                                  .notes = STRINGS(run->arena, "stopped by the owner")};
    }
}

static bool prepare(RemoteRun *run)
{
    Arena *arena = run->arena;
    const RunSpec *spec = run->spec;
    const Strings environment = transfer_environment(arena, spec);
    const char *place = choose_place(arena, spec->places->workspace.root);
    const CellPlan plan = {.place = place,
                           .command = transfer_command(arena, spec, place, &environment),
                           .writable = run->transfer.returns,
                           .networked = capset_has_kind(&spec->capabilities->access, CAP_NET)};
    if (cell_make(&run->cell, &plan, run->error)) {
        return true;
    }
    run->result.end = RUN_UNAVAILABLE;
    return distro_unusable(run->cell.wsl, run->error);
}

static bool load(RemoteRun *run)
{
    const ClientCall call = {.argv = cell_step(&run->cell, "load"),
                             .input = run->transfer.outgoing,
                             .timeout_ms = WSL_COPY_TIMEOUT_MS,
                             .hooks = run->hooks};
    ClientReply reply = {0};
    if (wsl_call(run->cell.wsl, call, &reply, run->error)) {
        return true;
    }
    note_stop(run, &reply);
    return error_prefix(run->error, "cannot copy the workspace into the distro");
}

static bool was_cut_short(const RunResult *result)
{
    return result->end != RUN_EXITED || result->signal == SIGINT || result->signal == SIGQUIT ||
           result->signal == SIGPIPE;
}

/* wsl.exe's own failure is 255, as a command's may be, so only the distro knows which it was. */
static bool confirm_end(RemoteRun *run)
{
    int status = -1;
    const char *trouble = "";
    if (!cell_finish(&run->cell, &status, &trouble, run->error)) {
        return error_prefix(run->error, "lost touch with the distro");
    }
    if (was_cut_short(&run->result) || status == run->result.exit_code) {
        return true;
    }
    return *trouble != '\0'
               ? error_set(run->error, "the distro failed: %s", trouble)
               : error_set(run->error, "wsl.exe failed with %d, which is not the command's status",
                           run->result.exit_code);
}

static bool bring_back(RemoteRun *run)
{
    const ClientCall call = {.argv = cell_step(&run->cell, "fetch"),
                             .output = run->transfer.incoming,
                             .timeout_ms = WSL_COPY_TIMEOUT_MS};
    ClientReply reply = {0};
    return !run->transfer.returns ||
           (wsl_call(run->cell.wsl, call, &reply, run->error) &&
            transfer_accept(&run->transfer, &run->result.notes, run->error)) ||
           error_prefix(run->error, "cannot bring the command's changes back");
}

static void run_in_cell(RemoteRun *run)
{
    const RunHooks *hooks = run->hooks;
    if (!prepare(run) ||
        (hooks->starting != NULL && !hooks->starting(hooks->context, run->error)) || !load(run)) {
        return;
    }
    RunHooks started = *hooks;
    started.starting = NULL;
    const Wsl *wsl = run->cell.wsl;
    const Strings arguments = cell_step(&run->cell, "run");
    const Strings argv = wsl_argv(wsl, &arguments);
    const Strings environment = wsl_environment(wsl);
    run->result =
        client_supervise(run->arena, run->spec, &argv, &environment, &started, run->error);
    if (run->result.end == RUN_UNAVAILABLE || run->result.end == RUN_FAILED || !confirm_end(run) ||
        !bring_back(run)) {
        run->result.end = RUN_FAILED;
    }
}

/* What runs in the distro outlives wsl.exe, so a warden removes it if this process is killed. */
static void run_under_warden(RemoteRun *run)
{
    const Wsl *wsl = run->cell.wsl;
    const Strings arguments = cell_step(&run->cell, "remove");
    const Strings removal = wsl_argv(wsl, &arguments);
    ClientWarden warden = {0};
    if (!client_warden_start(run->arena, wsl->host, &removal, &warden, run->error)) {
        return;
    }
    run_in_cell(run);
    Error later;
    if (!cell_remove(&run->cell, &later) && run->result.end != RUN_UNAVAILABLE) {
        strings_pushf(run->arena, &run->result.notes,
                      "the run is left in the distro, for `bailiff backend prune`: %s",
                      later.message);
    }
    client_warden_dismiss(&warden);
}

RunResult wsl_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks, Error *error)
{
    Wsl wsl;
    if (!distro_open(arena, spec->places->host, &wsl, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    RemoteRun run = {.arena = arena,
                     .spec = spec,
                     .hooks = hooks,
                     .error = error,
                     .cell = cell_new(&wsl),
                     .result.end = RUN_FAILED};
    if (transfer_begin(arena, spec, &run.transfer, error)) {
        run_under_warden(&run);
    }
    transfer_end(&run.transfer, &run.result.notes);
    return run.result;
}
