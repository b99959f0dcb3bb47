/* inotify does not say who opened a file in a gap, and the owner's own programs often do: git reads
 * its config again as soon as it has saved it. But a gap is so short that a run hits it only if it
 * keeps trying that file, or is told of the save. Both leave a trace. */
#pragma once

#include "backends/linux/guard/gap.h"

/* False only when the run has neither tried the guard's stand-in lately, nor watches its directory.
 * `mounts` is the sandbox's mount namespace. */
bool run_has_interest(Arena *arena, const Guarded *guard, const Authorship *authorship, int mounts);
