/* What a confined command gives up for good, just before exec. Async-signal-safe.
 *
 *   privileges_drop -> Landlock -> privileges_filter */
#pragma once

#include "backends/common/process/init/setup_failure.h"
#include "backends/common/process/seccomp/filters.h"
#include "engine/caps/capability.h"

/* Every capability, root's way to regain them, and setuid programs. */
bool privileges_drop(SetupFailure *failure) MUST_CHECK;

/* The FILTER_BITs that any confined run with these capabilities gets. */
unsigned privileges_usual_filters(const Capabilities *capabilities);

bool privileges_filter(unsigned filters, SetupFailure *failure) MUST_CHECK;
