/* The first process of a run: see supervisor.h. */
#pragma once

#include "backends/process/launch.h"

#include <sys/types.h>

/* Like fork, in new namespaces and, unless it is -1 or the kernel refuses, in `cgroup`. The child
 * sends no SIGCHLD, and must keep to async-signal-safe calls. */
pid_t keeper_fork(unsigned long namespaces, int cgroup);

/* Reaps a child of keeper_fork. Without `wait`, one that is still ending is left for a later call.
 */
void keeper_reap(pid_t keeper, bool wait);

/* In that child: runs the command to its end, reporting on the launch's channel. */
_Noreturn void keeper_run(const Launch *launch);
