/* A cgroup v2 for one run, where part of the tree has been delegated to this user. The kernel then
 * holds the run to its memory limit between samples too. Without one, all of this does nothing. */
#pragma once

#include "engine/caps/capability.h"

typedef struct {
    const char *path;
    int directory; /* -1 when the run has none */
} Cgroup;

/* Where a run's cgroup may be made, or NULL. `membership` is the text of /proc/self/cgroup, and
 * `mount` is where the tree is. */
const char *cgroup_delegated_parent(Arena *arena, const char *mount, const char *membership);

Cgroup cgroup_create(Arena *arena, const Capabilities *limits);

/* True when the kernel killed the run for its memory. */
bool cgroup_ran_out_of_memory(Arena *arena, const Cgroup *cgroup);

/* One whose init process is still ending is left for a later run to remove. */
void cgroup_remove(Cgroup *cgroup);
