/* Running a request's command against a copy-on-write view of its workspace, with no network and
 * nothing beyond the workspace. Private to pipeline/; front ends call pipeline_preview(). */
#pragma once

#include "engine/changes/preview_store.h"
#include "engine/pipeline/run.h"

/* How the caller keeps up with the world while the command runs: see RunHooks.before_poll. */
typedef struct {
    void *context;
    PollRequest (*before_poll)(void *context, bool readable); /* each may be NULL */
    void (*output)(void *context, Stream stream, const char *bytes, size_t length);
    void (*connected)(void *context, const Connection *connection);
    bool passes_input; /* the command reads the front end's input, instead of nothing */
} PreviewWatch;

/* Whether the decided request can be previewed, and why not: it is denied, it is no command, or its
 * backend has no overlays. Runs nothing. */
bool preview_possible(const Run *run, Error *why) MUST_CHECK;

/* The request's capabilities, without whatever is beyond the workspace or secret. */
Capabilities preview_capabilities(const Run *run);

/* For a run whose record is stored. Its output goes to `watch`, and not to the
 * front end. `run`, its record and the history are left as they were.
 *
 * True leaves a sealed preview under the record's id, which `preview` describes. False leaves none;
 * `result->end` is then RUN_INTERRUPTED if `watch` stopped it or the requester was signalled. A
 * signal that ended it is in `result` just as for Backend.execute. */
bool preview_perform(const Run *run, const PreviewWatch *watch, StoredPreview *preview,
                     RunResult *result, Error *error) MUST_CHECK;
