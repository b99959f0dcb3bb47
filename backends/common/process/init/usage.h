/* Compares what a tree of processes uses with its limits. Async-signal-safe. */
#pragma once

#include "backends/common/process/init/process_tree.h"
#include "engine/caps/capability.h"

enum { SAMPLE_INTERVAL_MS = 50 };

typedef enum { USAGE_WITHIN_LIMITS, USAGE_OVER_MEMORY, USAGE_OVER_PROCESSES } UsageVerdict;

/* With `own_shm`, /dev/shm belongs to the run, and its files count as memory. A limit of 0 is none.
 */
UsageVerdict usage_sample(ProcessTree *tree, const Capabilities *limits, bool own_shm);
