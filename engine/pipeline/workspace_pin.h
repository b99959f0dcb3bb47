/* The workspace that an agent's session stays in. Private to pipeline/. */
#pragma once

#include "engine/pipeline/engine.h"

/* As workspace_find() for the session's first request. Later ones get the same workspace, wherever
 * they come from and whatever they choose, until the session ends. */
bool workspace_pin(Engine *engine, Arena *arena, const char *session, const char *chosen,
                   Workspace *workspace, Error *error) MUST_CHECK;
