/* Leave to run a plan. execute() takes nothing else, and only the three functions here make one. A
 * clearance lives in the arena that is given. */
#pragma once

#include "engine/pipeline/recorder.h"

typedef struct Clearance Clearance;

/* For a plan that policy or grants allow. NULL for any other. */
const Clearance *clearance_by_policy(Arena *arena, const Plan *plan) MUST_CHECK;

/* Every check between an approval and the start: the same directory, backend and tool, grants that
 * stand, paths that have not moved, and a backend that can withhold what the owner did. `now` is
 * what policy says at present, and the recorder has the approved record.
 *
 * A tool that has changed ends the record as denied, and gives true with no clearance. */
bool revalidate(Arena *arena, const Plan *now, const Approval *approval, Recorder *recorder,
                const Clearance **clearance, Error *error) MUST_CHECK;

/* Nobody is asked about a preview, since it gets no more than plan_for_preview() leaves, and all
 * that it writes goes to `overlay`, which is borrowed. */
const Clearance *clearance_for_preview(Arena *arena, const Plan *wanted,
                                       const PreviewLayers *overlay) NEVER_NULL;

/* Allowed, and without whatever is beyond the workspace or secret. */
const Plan *plan_for_preview(Arena *arena, const Plan *wanted) NEVER_NULL;

/* With the capabilities that were approved. */
const Plan *clearance_plan(const Clearance *clearance);

const Approval *clearance_approval(const Clearance *clearance);

/* NULL for a real run. */
const PreviewLayers *clearance_overlay(const Clearance *clearance);
