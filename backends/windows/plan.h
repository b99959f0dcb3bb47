/* A run's capabilities and command, as the fields of a request to the helper. */
#pragma once

#include "backends/windows/bridge.h"

/* Adds the working directory and the paths to label, or says why Windows cannot confine them. */
bool plan_paths(const Bridge *bridge, const RunSpec *spec, Text *fields, Error *error) MUST_CHECK;

/* Adds the command, its environment and its limits. */
bool plan_command(const Bridge *bridge, const RunSpec *spec, Text *fields, Error *error) MUST_CHECK;
