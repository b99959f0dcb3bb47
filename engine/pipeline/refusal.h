/* The one wording of a refusal, for the command line, the hooks and MCP. */
#pragma once

#include "engine/store/record.h"

/* Says who refused a request that was denied, expired or was interrupted while it waited, and what
 * to do next. `advice`, unless it is NULL, is a better last sentence where the owner was silent. */
const char *record_explain(Arena *arena, const Record *record, const char *advice);
