/* Saying what the sandbox refused a run: all of it for one that was watched, and otherwise what a
 * failed command's errors point to. */
#pragma once

#include "engine/pipeline/frontend.h"
#include "engine/pipeline/recorder.h"

/* What the backend is to fill in, or NULL when the run is not to be watched, or cannot be. */
Trace *explanation_trace(Arena *arena, const Plan *plan);

/* Adds notes to the result. */
void explanation_add(const Plan *plan, const RunSpec *spec, const Frontend *frontend,
                     const Recorder *recorder, RunResult *result);
