#include "backends/bubblewrap/backend.h"

#include "backends/bubblewrap/holder.h"
#include "backends/common/process/init/channel.h"
#include "backends/common/process/init/privileges.h"
#include "backends/common/process/init/sandbox_init.h"
#include "backends/landlock/ruleset.h"
#include "backends/linux/backend.h"
#include "backends/linux/net/network.h"
#include "backends/linux/root.h"
#include "engine/base/file.h"

#include <unistd.h>

enum { STRENGTH = 90 };

typedef struct {
    Root *root;
    Holder holder;
    unsigned filters;
} Sandbox;

static bool enter(const void *context, int channel, SetupFailure *failure)
{
    const Sandbox *sandbox = context;
    return holder_enter(&sandbox->holder, channel, failure);
}

static bool bubblewrap_available(Arena *arena, const Host *host, Error *why)
{
    (void)host;
    BwrapPlan plan;
    Sandbox sandbox = {0};
    bool usable = plan_open(arena, &plan, why) && plan_probe(&plan, why) &&
                  holder_open(&sandbox.holder, &plan, why);
    if (usable) {
        usable = init_probe(&(Confinement){.context = &sandbox, .enter = enter}, why);
        if (!usable) {
            holder_explain(&sandbox.holder, why);
            error_prefix(why, "it takes unprivileged user namespaces and a bwrap with --bind-fd");
        }
        holder_close(&sandbox.holder);
    }
    plan_close(&plan, &(Strings){0});
    return usable;
}

static unsigned bubblewrap_guards(const Host *host)
{
    return LINUX_BACKEND.guards(host);
}

static void bubblewrap_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                            Strings *gaps)
{
    LINUX_BACKEND.gaps(arena, places, capabilities, gaps);
    if (landlock_abi(places->host) < LANDLOCK_ABI_SCOPES) {
        strings_push(arena, gaps,
                     "it can stop its init process, and so escape all limits but time");
    }
    if (capabilities == NULL) {
        strings_push(arena, gaps, "files in /dev/shm have a memory limit of their own");
        strings_push(arena, gaps, "a concurrent run can move a mount point while bwrap starts");
        strings_push(arena, gaps, "your package caches do not show through the workspace's own");
    }
}

static bool restrict_command(const void *context, SetupFailure *failure)
{
    const Sandbox *sandbox = context;
    return privileges_drop(failure) && root_restrict(sandbox->root, failure) &&
           privileges_filter(sandbox->filters, failure);
}

static RunResult run_inside(Arena *arena, const RunSpec *spec, const Strings *environment,
                            const Sandbox *sandbox, const RunHooks *hooks, Error *error)
{
    Confinement confinement = {.context = sandbox,
                               .monitor = root_watch(sandbox->root, true),
                               .enter = enter,
                               .restrict_command = restrict_command};
    Network *network = network_prepare(arena, spec, hooks, &confinement, error);
    if (network == NULL) {
        return (RunResult){.end = RUN_FAILED};
    }
    RunResult result = supervise(arena, spec, environment, &confinement, hooks, error);
    network_finish(network, &result.notes);
    /* A mount that fails, as an earlier command could arrange, is no reason to settle for a weaker
     * sandbox. */
    if (result.end == RUN_UNAVAILABLE && bubblewrap_available(arena, spec->places->host, error)) {
        result.end = RUN_FAILED;
        holder_explain(&sandbox->holder, error);
        error_prefix(error, "cannot set up the sandbox");
    }
    return result;
}

static RunResult run_planned(Arena *arena, const RunSpec *spec, BwrapPlan *plan,
                             const RunHooks *hooks, Error *error)
{
    RunResult result = {.end = RUN_FAILED};
    Strings environment = {0};
    strings_extend(arena, &environment, &spec->environment);
    Sandbox sandbox = {.root = root_prepare(arena, spec, &environment, error),
                       .filters = privileges_usual_filters(spec->capabilities)};
    if (sandbox.root == NULL) {
        return result;
    }
    if (plan_run(plan, spec, root_layout(sandbox.root), error) &&
        holder_open(&sandbox.holder, plan, error)) {
        result = run_inside(arena, spec, &environment, &sandbox, hooks, error);
        holder_close(&sandbox.holder);
    }
    root_finish(sandbox.root, &result.notes);
    return result;
}

static RunResult bubblewrap_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                    Error *error)
{
    BwrapPlan plan;
    if (!plan_open(arena, &plan, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    RunResult result = run_planned(arena, spec, &plan, hooks, error);
    plan_close(&plan, &result.notes);
    return result;
}

const Backend BUBBLEWRAP_BACKEND = {
    .name = "bubblewrap",
    .summary = "bwrap's namespaces, Landlock and seccomp",
    .checked = "on the real bwrap",
    .strength = STRENGTH,
    .automatic = true,
    .watches = true,
    .available = bubblewrap_available,
    .guards = bubblewrap_guards,
    .gaps = bubblewrap_gaps,
    .execute = bubblewrap_execute,
};
