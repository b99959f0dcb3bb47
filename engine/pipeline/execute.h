/* The fourth stage: running what has been cleared. */
#pragma once

#include "engine/pipeline/clearance.h"
#include "engine/pipeline/frontend.h"

/* The only caller of Backend.execute. Just before the command can start, it stores the record as
 * running, unless it is a preview's. The caller ends the record. */
RunResult execute(Arena *arena, const Clearance *clearance, const Frontend *frontend,
                  Recorder *recorder, Error *error);

/* What a backend would be told of the plan, with no streams. `overlay` may be NULL. */
RunSpec run_spec(Arena *arena, const Plan *plan, const PreviewLayers *overlay);
