/* The workspace that an agent's session stays in. Its first request chooses it. Later ones get the
 * same, wherever they come from and whatever they choose, until the session ends. */
#pragma once

#include "engine/store/store.h"
#include "engine/workspace/workspace.h"

/* Whether the store has heard of the session lately, so that most requests need not open it. */
bool workspace_pin_is_fresh(Arena *arena, const Host *host, const char *session);

/* Keeps the session alive, and pins `chosen`, as workspace_find() takes it, if nothing is yet. */
bool workspace_pin_renew(Store *store, Arena *arena, const Host *host, const char *session,
                         const char *chosen, Error *error) MUST_CHECK;

bool workspace_pin_read(Arena *arena, const Host *host, const char *session, Workspace *workspace,
                        Error *error) MUST_CHECK;
