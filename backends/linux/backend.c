#include "backends/linux/backend.h"

#include "backends/common/process/init/privileges.h"
#include "backends/common/process/supervisor.h"
#include "backends/linux/namespaces.h"
#include "backends/linux/net/network.h"

enum { STRENGTH = 100 };

typedef struct {
    Namespaces namespaces;
    Root *root;
    unsigned filters;
} Sandbox;

static bool linux_available(Arena *arena, const Host *host, Error *why)
{
    (void)host;
    return namespaces_probe(arena, why) ||
           error_prefix(why, "allow unprivileged user namespaces in the sysctls, AppArmor or the "
                             "container's options");
}

static unsigned linux_guards(const Host *host)
{
    (void)host;
    return GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_LISTED_HOSTS | GUARD_PROTECTED_NAMES |
           GUARD_SENSITIVE_PATHS | GUARD_PRIVATE_TMP | GUARD_SOCKETS | GUARD_PROCESSES |
           GUARD_LIMITS;
}

static bool enter(const void *context, int channel, SetupFailure *failure)
{
    const Sandbox *sandbox = context;
    return namespaces_enter(&sandbox->namespaces, sandbox->root, channel, failure);
}

static bool restrict_command(const void *context, SetupFailure *failure)
{
    const Sandbox *sandbox = context;
    return privileges_drop(failure) && root_restrict(sandbox->root, failure) &&
           privileges_filter(sandbox->filters, failure);
}

static RunResult linux_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                               Error *error)
{
    Strings environment = {0};
    strings_extend(arena, &environment, &spec->environment);
    Sandbox sandbox = {
        .namespaces = namespaces_plan(arena),
        .root = root_prepare(arena, spec, &environment, error),
        .filters = privileges_usual_filters(spec->capabilities),
    };
    if (sandbox.root == NULL) {
        return (RunResult){.end = RUN_FAILED};
    }
    Confinement confinement = {.context = &sandbox,
                               .namespaces = NAMESPACE_FLAGS,
                               .monitor = root_watch(sandbox.root, false),
                               .enter = enter,
                               .restrict_command = restrict_command};
    RunResult result = {.end = RUN_FAILED};
    Network *network = network_prepare(arena, spec, hooks, &confinement, error);
    if (network != NULL) {
        result = supervise(arena, spec, &environment, &confinement, hooks, error);
        network_finish(network, &result.notes);
    }
    root_finish(sandbox.root, &result.notes);
    return result;
}

const Backend LINUX_BACKEND = {
    .name = "linux",
    .summary = "namespaces, Landlock and seccomp",
    .checked = "on the real kernel",
    .strength = STRENGTH,
    .automatic = true,
    .watches = true,
    .previews = true,
    .available = linux_available,
    .guards = linux_guards,
    .gaps = root_gaps,
    .execute = linux_execute,
};
