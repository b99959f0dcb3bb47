/* The first process of a run: see supervisor.h. */
#pragma once

#include "backends/common/process/init/launch.h"

#include <sys/types.h>

/* Like fork, in new namespaces and, unless it is -1 or the kernel refuses, in `cgroup`. The child
 * sends no SIGCHLD on Linux, and must keep to async-signal-safe calls. It has every signal blocked,
 * so no handler of the parent's runs in it. */
pid_t init_fork(unsigned long namespaces, int cgroup);

/* Waits for a child of init_fork to end. */
void init_reap(pid_t init);

/* Reaps all that have ended, and waits for none. Not for an embedded host, where they may be those
 * of another thread. */
void init_reap_ended(void);

/* Whether a child of init_fork can enter the confinement. It runs nothing there. */
bool init_probe(const Confinement *confinement, Error *why) MUST_CHECK;

/* In that child: runs the command to its end, reporting on the launch's channel. */
_Noreturn void sandbox_init_run(const Launch *launch);
