/* Running a plan's command against a copy-on-write view of its workspace, with no network and
 * nothing beyond the workspace. */
#pragma once

#include "engine/changes/preview_store.h"
#include "engine/pipeline/frontend.h"
#include "engine/pipeline/recorder.h"

/* Whether it can be previewed, and why not: it is denied, it is no command that ends, or its
 * backend has no overlays. Runs nothing. */
bool preview_possible(Arena *arena, const Plan *wanted, Error *why) MUST_CHECK;

/* For a plan that is possible. Its output goes to the front end's `on_output` alone.
 *
 * It leaves a sealed preview under the record's id, which `preview` describes. Or else it leaves
 * none, `preview` is zeroed, and the run is RUN_FAILED, or RUN_INTERRUPTED if it was stopped or the
 * requester was signalled. */
RunResult preview_perform(Arena *arena, const Plan *wanted, const Frontend *frontend,
                          Recorder *recorder, StoredPreview *preview, Error *error);
