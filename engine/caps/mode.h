/* The modes that shell commands run in. Their limits are in presets/modes.yaml. */
#pragma once

#include "engine/caps/capability.h"
#include "engine/workspace/workspace.h"

typedef enum { MODE_READ_ONLY, MODE_WORKSPACE_WRITE, MODE_FULL_ACCESS } Mode;

extern const char *const MODE_NAMES[];

/* What the mode gives in this workspace, before anything is added. */
Capabilities mode_capabilities(Arena *arena, Mode mode, const Workspace *workspace);
