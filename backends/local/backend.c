#include "backends/local/backend.h"

#include "backends/common/process/native.h"
#include "backends/common/process/supervisor.h"

static bool local_available(Arena *arena, const Host *host, Error *why)
{
    (void)arena;
    (void)host;
    return native_sees_processes(why);
}

static unsigned local_guards(const Host *host)
{
    (void)host;
    return GUARD_LIMITS;
}

static void local_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                       Strings *gaps)
{
    (void)places;
    strings_push(arena, gaps, "no isolation: it can reach everything that you can");
    if (NATIVE_GAP != NULL) {
        strings_push(arena, gaps, NATIVE_GAP);
    }
    if (capabilities != NULL && !capabilities->may_fork) {
        strings_push(arena, gaps, "the command can start other processes");
    }
}

static RunResult local_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                               Error *error)
{
    return supervise(arena, spec, &spec->environment, &(Confinement){0}, hooks, error);
}

const Backend LOCAL_BACKEND = {
    .name = "local",
    .summary = "no isolation; only time, memory and process limits",
    .checked = "on the real kernel",
    .available = local_available,
    .guards = local_guards,
    .gaps = local_gaps,
    .execute = local_execute,
};
