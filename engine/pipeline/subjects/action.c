#include "engine/pipeline/subjects/action.h"

#include "engine/base/clock.h"

/* No program runs, so there is nothing that could get past a guard. */
static unsigned all_guards(const Host *host)
{
    (void)host;
    return ~0U;
}

static void no_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                    Strings *gaps)
{
    (void)arena;
    (void)places;
    (void)capabilities;
    (void)gaps;
}

const Backend BUILTIN_BACKEND = {.name = "builtin", .guards = all_guards, .gaps = no_gaps};

RunResult action_perform(Arena *arena, const Action *action, const RunSpec *spec,
                         const RunHooks *hooks, Error *error)
{
    const int64_t start_ms = clock_steady_ms();
    if (!hooks->starting(hooks->context, error) ||
        !action->perform(action->context, arena, spec->places, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    return (RunResult){.end = RUN_EXITED, .duration_ms = clock_steady_ms() - start_ms};
}

CapSet action_access(Arena *arena, const Action *action)
{
    CapSet access = {0};
    capset_add(arena, &access, action->touches.kind, action->touches.value);
    return access;
}
