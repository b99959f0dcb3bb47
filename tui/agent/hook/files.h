/* An agent's own file tools run outside any sandbox, so their paths are judged beforehand. */
#pragma once

#include "engine/pipeline/judge.h"
#include "tui/agent/hook/call.h"

/* Where the call names a guarded path, makes `request` stand for it, to be decided, asked about and
 * recorded by pipeline_run(). Otherwise leaves the request without an action. */
void hook_files_prepare(Arena *arena, const Judge *judge, const Agent *agent, const HookCall *call,
                        Request *request);

/* Where the agent will find a path that it wrote. */
const char *hook_files_locate(Arena *arena, const Host *host, const char *written);
