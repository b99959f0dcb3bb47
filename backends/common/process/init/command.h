/* The command's own process, from its creation to exec. */
#pragma once

#include "backends/common/process/init/launch.h"

#include <sys/types.h>

/* Fills the launch's programs, argv and environment. */
void command_prepare(Arena *arena, const Strings *argv, const Strings *environment, Launch *launch);

/* In the init process, whose standard streams the command inherits; `terminal` is the private one,
 * or -1. Returns once the command has been exec'd or has reported why not, or -1 with errno set.
 * The process waits for ORDER_START first. Async-signal-safe. */
pid_t command_start(const Launch *launch, int terminal);
