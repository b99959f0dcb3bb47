/* NVIDIA OpenShell through its command line, or a local copy of the workspace in its place. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend OPENSHELL_BACKEND;
