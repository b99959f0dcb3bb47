/* The deny and ask rules in an agent's own settings. The agent tests them on the rewritten line,
 * where none matches, so they are read for each call and go with the request. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/pipeline/request.h"
#include "tui/agent/agents.h"

#include <jansson.h>

/* Sets `request->agent_rules`. `input` holds the arguments of the tool's call, or is NULL. For an
 * agent's request, the command line of the agent above this process counts too. Fails, naming the
 * file, on one that is there and cannot be understood. */
bool agent_rules_read(Engine *engine, const Agent *agent, const json_t *input, Request *request,
                      Error *error) MUST_CHECK;

/* Only whether the files can be understood. */
bool agent_rules_check(Arena *arena, const Host *host, const char *workspace, const Agent *agent,
                       Error *error) MUST_CHECK;

/* True for a NAME=value that tells where an agent's rules are. */
bool agent_rules_depend_on(const char *assignment);

/* Where another line is judged in place of the one `written`, a rule against that one still holds.
 */
void agent_rules_keep_for(Arena *arena, const char *written, Rules *rules);

/* True when an allow rule among these wins for every command of the line. */
bool agent_rules_let_through(Arena *arena, const Host *host, const Rules *rules, const char *line);
