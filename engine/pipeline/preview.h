/* Running a request's command against a copy-on-write view of its workspace, with no network and
 * nothing beyond the workspace. Private to pipeline/; front ends call pipeline_preview(). */
#pragma once

#include "engine/changes/stored.h"
#include "engine/pipeline/run.h"

/* How the caller keeps up with the world while the command runs: see RunHooks.attend. */
typedef struct {
    void *context;
    Attention (*attend)(void *context, bool readable); /* may be NULL */
} PreviewWatch;

/* Whether the decided request can be previewed, and why not: it is denied, it is no command, or its
 * backend has no overlays. Runs nothing. */
bool preview_possible(const Run *run, Error *why) MUST_CHECK;

/* For a run whose record is stored. The command gets no input, and none of its output reaches the
 * front end. `run`, its record and the history are left as they were.
 *
 * True leaves a sealed preview under the record's id, which `preview` describes. False leaves none;
 * `result->end` is then RUN_INTERRUPTED if `watch` stopped it or the requester was signalled. A
 * signal that ended it is in `result` just as for Backend.execute. */
bool preview_perform(const Run *run, const PreviewWatch *watch, StoredPreview *preview,
                     RunResult *result, Error *error) MUST_CHECK;
