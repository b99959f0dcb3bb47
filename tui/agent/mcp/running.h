/* The tools `ps` and `stop`, which reach only the session's own runs. The caller owns each result.
 */
#pragma once

#include "tui/agent/mcp/call.h"

json_t *mcp_running_list(McpCall *call);
json_t *mcp_running_stop(McpCall *call);
