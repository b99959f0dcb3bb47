/* What one request has found in its workspace, so that it searches only once. */
#pragma once

#include "engine/caps/command_sockets.h"
#include "engine/caps/places.h"

WorkspaceScan *workspace_scan_new(Arena *arena) NEVER_NULL;

/* The socket that runs commands which a capability names, or whose folder it names. */
CommandSocket places_command_socket(Arena *arena, const Places *places,
                                    const Capability *capability);
