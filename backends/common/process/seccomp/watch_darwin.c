#include "backends/common/process/seccomp/watch.h"

/* macOS shows a process's calls to no ordinary program, and the trace says so. */
Confinement watch_confine(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                          const Confinement *usual)
{
    (void)arena;
    (void)hooks;
    if (spec->trace != NULL) {
        spec->trace->missed = true;
    }
    return *usual;
}
