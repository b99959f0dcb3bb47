/* The third stage: from a plan to a clearance, by asking the owner where policy does not settle it.
 */
#pragma once

#include "engine/pipeline/clear/question.h"
#include "engine/pipeline/clearance.h"
#include "engine/pipeline/frontend.h"

typedef struct {
    const Clearance *clearance; /* NULL when the record has ended */
    Replay applied;             /* zeroed, unless the owner answered by applying a preview */
} Cleared;

/* Describes the plan in the record, and stores that unless the plan is simply allowed. False means
 * that Bailiff itself failed. */
bool clear_plan(Arena *arena, const Plan *plan, ClearTo purpose, const Frontend *frontend,
                Recorder *recorder, Cleared *cleared, Error *error) MUST_CHECK;
