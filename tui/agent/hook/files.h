/* An agent's own file tools run outside any sandbox, so their paths are judged beforehand. */
#pragma once

#include "engine/pipeline/pipeline.h"
#include "tui/agent/hook/call.h"

/* True when the call names a guarded path. `subject` then stands for it, to be decided, asked about
 * and recorded by pipeline_run(). */
bool hook_files_prepare(Arena *arena, const Places *usual, const Agent *agent, const HookCall *call,
                        Subject *subject) MUST_CHECK;

/* Where the agent will find a path that it wrote. */
const char *hook_files_locate(Arena *arena, const Host *host, const char *written);
