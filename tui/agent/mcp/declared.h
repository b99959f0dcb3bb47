/* The owner's approved tools, as tools of the server. No store is open once a function here has
 * returned to the server, so that it may fork. */
#pragma once

#include "tui/agent/mcp/call.h"

/* Appends their entries for tools/list. */
bool mcp_declared_describe(Arena *arena, const McpSettings *settings, json_t *tools, Error *error)
    MUST_CHECK;

/* The call's result, or NULL when no declared tool goes by that name. */
json_t *mcp_declared_call(McpCall *call, const char *name);

/* Text that changes whenever a tool gains or loses its approval. Empty if the store is unusable. */
const char *mcp_declared_state(Arena *arena, const Host *host);

/* Writes an empty object to `reports` each time that the state changes from `known`. Returns only
 * when that fails. */
void mcp_declared_watch(Arena *arena, const Host *host, const char *known, int reports);
