/* Gemini CLI's file tools do not open a path as it is written. */
#pragma once

#include "engine/config/host.h"
#include "tui/agent/hook/call.h"

/* The call, with every path that its own could come to as a further target. Where Gemini CLI would
 * search for the file, `pinned` is set to the path that it must be given in place of the name.
 * NULL when several files have that name. */
const HookCall *gemini_paths_resolve(Arena *arena, const Host *host, const HookCall *call,
                                     const char **pinned, Error *error) MUST_CHECK;
