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
} Visit;

/* The copy has the workspace's own path, so that absolute paths work. It may never cover the
 * distro's system, though, from which root still has to run `su`. */
static const char *choose_place(Arena *arena, const char *workspace)
{
    const Strings system = STRINGS(arena, "/bin", "/dev", "/etc", "/lib", "/lib32", "/lib64",
                                   "/libx32", "/proc", "/sbin", "/usr");
    return str_equal(workspace, "/") || path_within_any(&system, workspace) ? "/workspace"
                                                                            : workspace;
}

static void note_stop(Visit *visit, const ClientReply *reply)
{
    if (reply->stopped) {
        visit->result = (RunResult){.end = RUN_INTERRUPTED,
                                    .signal = SIGTERM,
                                    .exit_code = STATUS_SIGNAL_BASE + SIGTERM,
                                    .notes = STRINGS(visit->arena, "stopped by the owner")};
    }
}

static bool prepare(Visit *visit)
{
    Arena *arena = visit->arena;
    const RunSpec *spec = visit->spec;
    const Strings environment = transfer_environment(arena, spec);
    const char *place = choose_place(arena, spec->places->workspace.root);
    const CellPlan plan = {.place = place,
                           .command = transfer_command(arena, spec, place, &environment),
                           .writable = visit->transfer.returns,
                           .networked = capset_has_kind(&spec->capabilities->access, CAP_NET)};
    if (cell_make(&visit->cell, &plan, visit->error)) {
        return true;
    }
    visit->result.end = RUN_UNAVAILABLE;
    return distro_unusable(visit->cell.wsl, visit->error);
}

static bool load(Visit *visit)
{
    const ClientCall call = {.argv = cell_step(&visit->cell, "load"),
                             .input = visit->transfer.outgoing,
                             .timeout_ms = WSL_COPY_TIMEOUT_MS,
                             .hooks = visit->hooks};
    ClientReply reply = {0};
    if (wsl_call(visit->cell.wsl, call, &reply, visit->error)) {
        return true;
    }
    note_stop(visit, &reply);
    return error_prefix(visit->error, "cannot copy the workspace into the distro");
}

static bool was_cut_short(const RunResult *result)
{
    return result->end != RUN_EXITED || result->signal == SIGINT || result->signal == SIGQUIT ||
           result->signal == SIGPIPE;
}

/* wsl.exe's own failure is 255, as a command's may be, so only the distro knows which it was. */
static bool confirm_end(Visit *visit)
{
    int status = -1;
    const char *trouble = "";
    if (!cell_finish(&visit->cell, &status, &trouble, visit->error)) {
        return error_prefix(visit->error, "lost touch with the distro");
    }
    if (was_cut_short(&visit->result) || status == visit->result.exit_code) {
        return true;
    }
    return *trouble != '\0' ? error_set(visit->error, "the distro failed: %s", trouble)
                            : error_set(visit->error,
                                        "wsl.exe failed with %d, which is not the command's status",
                                        visit->result.exit_code);
}

static bool bring_back(Visit *visit)
{
    const ClientCall call = {.argv = cell_step(&visit->cell, "fetch"),
                             .output = visit->transfer.incoming,
                             .timeout_ms = WSL_COPY_TIMEOUT_MS};
    ClientReply reply = {0};
    return !visit->transfer.returns ||
           (wsl_call(visit->cell.wsl, call, &reply, visit->error) &&
            transfer_accept(&visit->transfer, &visit->result.notes, visit->error)) ||
           error_prefix(visit->error, "cannot bring the command's changes back");
}

static void run_in_cell(Visit *visit)
{
    const RunHooks *hooks = visit->hooks;
    if (!prepare(visit) ||
        (hooks->starting != NULL && !hooks->starting(hooks->context, visit->error)) ||
        !load(visit)) {
        return;
    }
    RunHooks started = *hooks;
    started.starting = NULL;
    const Wsl *wsl = visit->cell.wsl;
    const Strings arguments = cell_step(&visit->cell, "run");
    const Strings argv = wsl_argv(wsl, &arguments);
    const Strings environment = wsl_environment(wsl);
    visit->result =
        client_supervise(visit->arena, visit->spec, &argv, &environment, &started, visit->error);
    if (visit->result.end == RUN_UNAVAILABLE || visit->result.end == RUN_FAILED ||
        !confirm_end(visit) || !bring_back(visit)) {
        visit->result.end = RUN_FAILED;
    }
}

/* What runs in the distro outlives wsl.exe, so a warden removes it if this process is killed. */
static void run_under_warden(Visit *visit)
{
    const Wsl *wsl = visit->cell.wsl;
    const Strings arguments = cell_step(&visit->cell, "remove");
    const Strings removal = wsl_argv(wsl, &arguments);
    ClientWarden warden = {0};
    if (!client_warden_start(visit->arena, wsl->host, &removal, &warden, visit->error)) {
        return;
    }
    run_in_cell(visit);
    Error later;
    if (!cell_remove(&visit->cell, &later) && visit->result.end != RUN_UNAVAILABLE) {
        strings_pushf(visit->arena, &visit->result.notes,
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
    Visit visit = {.arena = arena,
                   .spec = spec,
                   .hooks = hooks,
                   .error = error,
                   .cell = cell_new(&wsl),
                   .result.end = RUN_FAILED};
    if (transfer_begin(arena, spec, &visit.transfer, error)) {
        run_under_warden(&visit);
    }
    transfer_end(&visit.transfer, &visit.result.notes);
    return visit.result;
}
