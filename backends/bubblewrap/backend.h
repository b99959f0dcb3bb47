/* The `linux` backend's sandbox, with the system's bwrap making its namespaces and mounts. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend BUBBLEWRAP_BACKEND;
