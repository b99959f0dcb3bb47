/* What one request has found in its workspace, so that it searches only once. */
#pragma once

#include "engine/caps/places.h"

WorkspaceScan *workspace_scan_new(Arena *arena) NEVER_NULL;
