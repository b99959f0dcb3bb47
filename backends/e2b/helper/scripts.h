/* The shell scripts that start and kill a command in the sandbox.
 *
 * envd signals one pid only, and waits for every holder of the output. So each process of a run
 * bears its `mark`: a limit on processor time, far too high to matter, which /proc shows. It
 * survives setsid, orphaning and a cleared environment, and names no process but the run's. */
#pragma once

#include "backends/e2b/job.h"
#include "engine/base/text.h"

#define REMOTE_COMMAND REMOTE_OWN "/command.sh"

/* Runs REMOTE_COMMAND, kills what it leaves, and exits as it did. */
const char *script_run(Arena *arena, int64_t mark);

/* `name` is as `kill -s` takes it. */
const char *script_signal(Arena *arena, int64_t mark, const char *name);

/* Kills every process of the run, and fails if one survives. */
const char *script_kill(Arena *arena, int64_t mark);

/* The same. It also removes Bailiff's files, and prints how many processes script_run killed. */
const char *script_tidy(Arena *arena, int64_t mark);
