/* The tools that every server has: commands, code and files. */
#pragma once

#include "tui/agent/mcp/call.h"

/* Appends their entries for tools/list. */
void mcp_builtin_describe(Arena *arena, json_t *tools);

/* The call's result, or NULL when no built-in tool has that name. */
json_t *mcp_builtin_call(McpCall *call, const char *name);
