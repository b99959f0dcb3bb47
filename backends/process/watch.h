/* Traces the calls of a command that name a path. */
#pragma once

#include "backends/process/interception.h"
#include "engine/exec/trace.h"

/* The calls to intercept, and what notes them in the trace. It lives in the arena. */
Interest watch_interest(Arena *arena, Trace *trace);
