#include "backends/windows/backend.h"

#include "backends/common/transfer/client.h"
#include "backends/windows/plan.h"
#include "engine/base/clock.h"
#include "engine/sandbox/protect.h"

#include <inttypes.h>
#include <unistd.h>

enum { STRENGTH = 20 };

static bool is_absolute(const char *value, Error *why)
{
    return *value == '/' || error_set(why, "expected an absolute path");
}

static const BackendSetting SETTINGS[] = {
    {.name = "helper", .kind = SETTING_TEXT, .accepts = is_absolute},
    {.name = "wslpath", .kind = SETTING_TEXT, .accepts = is_absolute},
    {0},
};

static bool windows_available(Arena *arena, const Host *host, Error *why)
{
    Bridge bridge;
    const Text nothing = text_new(arena);
    return bridge_open(arena, host, &bridge, why) &&
           (bridge_ask(&bridge, ACTION_CHECK, &nothing, why) ||
            error_prefix(why, "the Windows helper does not work; is WSL's interop on?"));
}

static unsigned windows_guards(const Host *host)
{
    (void)host;
    return GUARD_WRITES | GUARD_LIMITS;
}

static void windows_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                         Strings *gaps)
{
    (void)places;
    (void)capabilities;
    const Strings all = STRINGS(
        arena, "it can read everything that you can, secrets and Bailiff's key included",
        "it can use the network, and reach your local services",
        "it can write where there are no labels: WSL's files, Bailiff's among them, shares and FAT",
        "it can write what else is labelled low: AppData\\LocalLow, and other runs' paths",
        "protected names keep a higher label, but it may be able to replace them",
        "a process that it has a Windows service start, as through WMI, is outside its job");
    strings_extend(arena, gaps, &all);
}

static bool windows_admits(Arena *arena, const Places *places, const Capabilities *capabilities,
                           Error *why)
{
    Bridge bridge;
    Text fields = text_new(arena);
    const RunSpec spec = {.places = places, .capabilities = capabilities};
    /* Being unavailable is for `execute` to report. */
    return !bridge_open(arena, places->host, &bridge, why) ||
           plan_paths(&bridge, &spec, &fields, why);
}

/* The helper tidies up after itself. The same request follows every run, also this process's
 * death, because a Windows process need not notice that its Linux side was killed. */
static RunResult run_and_restore(const Bridge *bridge, const RunSpec *spec, Text *fields,
                                 const RunHooks *hooks, Error *error)
{
    Arena *arena = bridge->arena;
    const char *run =
        str_format(arena, "%" PRId64 "-%d-%p", clock_wall_ms(), (int)getpid(), (const void *)spec);
    request_add(fields, FIELD_RUN, run);
    Text ending = text_new(arena);
    request_add(&ending, FIELD_RUN, run);
    const Strings ending_variables = bridge_variables(bridge, ACTION_RESTORE, &ending);
    Strings restore = STRINGS(arena, "/usr/bin/env");
    strings_extend(arena, &restore, &ending_variables);
    strings_push(arena, &restore, bridge->helper);

    const Strings argv = STRINGS(arena, bridge->helper);
    const Strings variables = bridge_variables(bridge, ACTION_RUN, fields);
    const Strings guarded = protect_find(arena, spec);
    ClientWarden warden = {0};
    if (!client_warden_start(arena, bridge->host, &restore, &warden, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    RunResult result = client_supervise(arena, spec, &argv, &variables, hooks, error);
    Error left;
    if (!bridge_ask(bridge, ACTION_RESTORE, &ending, &left)) {
        strings_pushf(arena, &result.notes, "labels may be left, until `bailiff backend prune`: %s",
                      left.message);
    }
    client_warden_dismiss(&warden);
    protect_finish(arena, spec, &guarded, &result.notes);
    return result;
}

static RunResult windows_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                 Error *error)
{
    Bridge bridge;
    if (!bridge_open(arena, spec->places->host, &bridge, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    Text fields = text_new(arena);
    if (!plan_paths(&bridge, spec, &fields, error) ||
        !plan_command(&bridge, spec, &fields, error) ||
        !bridge_ask(&bridge, ACTION_CHECK, &fields, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    return run_and_restore(&bridge, spec, &fields, hooks, error);
}

static bool windows_prune(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    Bridge bridge;
    if (!bridge_open(arena, host, &bridge, &(Error){0})) {
        return true; /* nothing can have run */
    }
    const Text nothing = text_new(arena);
    const ClientCall call = bridge_call(&bridge, ACTION_RESTORE, &nothing);
    ClientReply reply;
    if (!client_expect(arena, host, &call, &reply, error)) {
        return false;
    }
    const Strings paths = strings_split(arena, text_string(&reply.out), '\n');
    for (size_t i = 0; i < paths.count; i++) {
        strings_pushf(arena, lines, "put back the label of %s", paths.items[i]);
    }
    return true;
}

const Backend WINDOWS_BACKEND = {
    .name = "windows",
    .summary = "native Windows commands from WSL2, at low integrity in a Job Object",
    .checked = "under Wine, which enforces neither integrity levels nor the job's limits",
    .settings = SETTINGS,
    .strength = STRENGTH,
    .available = windows_available,
    .guards = windows_guards,
    .gaps = windows_gaps,
    .admits = windows_admits,
    .execute = windows_execute,
    .prune = windows_prune,
};
