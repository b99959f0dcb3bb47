/* macOS has no cgroups, so only the init process's samples hold a run to its limits. */
#include "backends/common/process/cgroup.h"

Cgroup cgroup_create(Arena *arena, const Capabilities *limits)
{
    (void)arena;
    (void)limits;
    return (Cgroup){.directory = -1};
}

bool cgroup_ran_out_of_memory(Arena *arena, const Cgroup *cgroup)
{
    (void)arena;
    (void)cgroup;
    return false;
}

void cgroup_remove(Cgroup *cgroup)
{
    (void)cgroup;
}
