/* Takes an agent's call through the pipeline, and answers it. */
#pragma once

#include "engine/pipeline/engine.h"
#include "tui/agent/hook/call.h"

/* The engine was opened in the call's project. Gives the answer and sets the exit status, unless
 * Bailiff itself fails. For `answer_by_ms`, see Request. */
bool hook_decide(Engine *engine, const Agent *agent, const HookCall *call, int64_t wait_ms,
                 bool wait_given, int64_t answer_by_ms, int *status, Error *error) MUST_CHECK;
