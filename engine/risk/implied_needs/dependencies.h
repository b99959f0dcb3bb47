/* Whether a cargo or go build will download. Private to engine/risk. */
#pragma once

#include "engine/foreign/packages.h"
#include "engine/risk/analysis.h"

/* True when the project around `directory` depends on something that neither the owner's cache nor
 * the workspace's holds. A guess: it only decides whether a host is asked for before the run or
 * during it. */
bool dependencies_are_missing(Arena *arena, const Analyser *analyser, const Packages *packages,
                              const char *directory);
