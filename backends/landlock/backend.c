#include "backends/landlock/backend.h"

#include "backends/common/process/init/privileges.h"
#include "backends/common/process/supervisor.h"
#include "backends/landlock/access.h"
#include "backends/landlock/network.h"
#include "backends/local/backend.h"

enum { STRENGTH = 50 };

typedef struct {
    Ruleset ruleset;
    unsigned filters;
} Sandbox;

static bool landlock_available(Arena *arena, const Host *host, Error *why)
{
    if (landlock_abi(host) < 1) {
        return error_set(why, "the kernel offers no Landlock: it takes Linux 5.13 or later, with "
                              "landlock in its lsm= list");
    }
    return LOCAL_BACKEND.available(arena, host, why);
}

static unsigned landlock_guards(const Host *host)
{
    unsigned guards = GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_SOCKETS | GUARD_LIMITS;
    return landlock_abi(host) >= LANDLOCK_ABI_SCOPES ? guards | GUARD_PROCESSES : guards;
}

static bool has_socket_grant(const Capabilities *capabilities)
{
    return capset_has_kind(&capabilities->access, CAP_SOCKET);
}

static void socket_gaps(Arena *arena, int abi, const Capabilities *capabilities, Strings *gaps)
{
    landlock_network_gaps(arena, abi, capabilities, gaps);
    if (abi < LANDLOCK_ABI_SOCKETS && (capabilities == NULL || has_socket_grant(capabilities))) {
        strings_push(arena, gaps, "granting one Unix socket opens all of the host's");
    }
}

static void landlock_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                          Strings *gaps)
{
    int abi = landlock_abi(places->host);
    access_gaps(arena, places, capabilities, gaps);
    socket_gaps(arena, abi, capabilities, gaps);
    strings_push(arena, gaps, "it can see your command lines and slow your processes");
    if (abi < LANDLOCK_ABI_SCOPES) {
        strings_push(arena, gaps, "it can signal your processes, and so escape its limits");
    }
}

static bool landlock_admits(Arena *arena, const Places *places, const Capabilities *capabilities,
                            Error *why)
{
    return capabilities->full_access || access_admits(arena, places, capabilities, why);
}

/* Seccomp takes away whole what this ABI cannot narrow. */
static unsigned filters_for(int abi, const Capabilities *capabilities)
{
    unsigned filters = privileges_usual_filters(capabilities) | FILTER_BIT(FILTER_NO_HOST_OBJECTS);
    filters |= landlock_network_filters(abi, capabilities);
    if (abi < LANDLOCK_ABI_SOCKETS && !has_socket_grant(capabilities)) {
        filters |= FILTER_BIT(FILTER_NO_UNIX_SOCKETS);
    }
    if (abi < LANDLOCK_ABI_SCOPES) {
        filters |= FILTER_BIT(FILTER_NO_BROADCAST);
    }
    if (abi < LANDLOCK_ABI_TRUNCATE) {
        filters |= FILTER_BIT(FILTER_NO_TRUNCATE);
    }
    return filters;
}

static bool restrict_command(const void *context, SetupFailure *failure)
{
    const Sandbox *sandbox = context;
    return privileges_drop(failure) && ruleset_apply(&sandbox->ruleset, failure) &&
           privileges_filter(sandbox->filters, failure);
}

static RunResult landlock_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                  Error *error)
{
    if (!landlock_available(arena, spec->places->host, error)) {
        return (RunResult){.end = RUN_UNAVAILABLE};
    }
    Strings environment = {0};
    strings_extend(arena, &environment, &spec->environment);
    Sandbox sandbox = {0};
    Access *access = access_prepare(arena, spec, &sandbox.ruleset, &environment, error);
    if (access == NULL) {
        return (RunResult){.end = RUN_FAILED};
    }
    sandbox.ruleset.scope_processes = true;
    sandbox.filters = filters_for(sandbox.ruleset.abi, spec->capabilities);
    Confinement confinement = {.context = &sandbox, .restrict_command = restrict_command};
    RunResult result = {.end = RUN_FAILED};
    if (landlock_network_open(arena, spec, hooks, &sandbox.ruleset, &environment,
                              &confinement.gateway, error)) {
        result = supervise(arena, spec, &environment, &confinement, hooks, error);
    }
    access_finish(access, &result.notes);
    return result;
}

const Backend LANDLOCK_BACKEND = {
    .name = "landlock",
    .summary = "Landlock and seccomp, without namespaces",
    .checked = "on the real kernel, also with its ABI capped at 1, 4 and 6",
    .strength = STRENGTH,
    .automatic = true,
    .watches = true,
    .available = landlock_available,
    .guards = landlock_guards,
    .gaps = landlock_gaps,
    .admits = landlock_admits,
    .execute = landlock_execute,
};
