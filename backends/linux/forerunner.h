/* Makes the namespaces that are the same for every run, on another processor, while the request is
 * still being judged. No process can enter a user namespace and come back, so the forerunner is a
 * process of its own. It shares the supervisor's memory and descriptors, waits for the plan to be
 * complete, forks the init process as the supervisor's child, and ends. */
#pragma once

#include "engine/sandbox/backend.h"

#include <sys/types.h>

/* See Backend.head_start. */
HeadStart *forerunner_start(Arena *arena, const Host *host);

/* As init_fork with NAMESPACE_FLAGS, but namespaces_configure is done. It uses `start` up. -1, with
 * no cause, when that is NULL, was dropped or has failed: the ordinary way will meet the cause. */
pid_t forerunner_fork_init(HeadStart *start, int cgroup);
