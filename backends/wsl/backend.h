/* Runs a command on a copy of the workspace, in a WSL 2 distro that Bailiff made for itself. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend WSL_BACKEND;
