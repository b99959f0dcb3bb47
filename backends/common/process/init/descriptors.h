/* The init process's descriptors: what the command inherits, and nothing else. Async-signal-safe.
 */
#pragma once

#include "backends/common/process/init/launch.h"

/* Opens the private terminal if one is planned, and sends its master side to the supervisor. Puts
 * the command's streams at 0, 1 and 2, and closes all else but `terminal` and the launch's channel,
 * which may move. */
bool descriptors_arrange(Launch *launch, int *terminal, SetupFailure *failure) MUST_CHECK;

/* Once the command has them, so that its closing one is felt at the other end. */
void descriptors_release_streams(void);
