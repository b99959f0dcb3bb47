/* One tool call on its way through the pipeline, in a process of its own. */
#pragma once

#include "engine/pipeline/pipeline.h"
#include "tui/agent/mcp/output.h"
#include "tui/detach.h"

/* What the owner chose in starting the server. No call changes any of it. */
typedef struct {
    Host host; /* its cwd is where calls start */
    const Registry *registry;
    const char *workspace;
    const char *session;
    int64_t wait_ms;
    bool wait_given;
} McpSettings;

typedef struct {
    Arena *arena;
    const McpSettings *settings;
    json_t *arguments; /* an object, or NULL */
    int reports;       /* to the server, a line each: strings of progress, then one object */
    Engine *engine;    /* NULL until mcp_call_open() */
    Request request;
    Record record;
    McpCapture captured[2]; /* by Stream */
    Strings warnings;
    bool asked;
    Detachment detachment; /* of a background run */
    Error error;
} McpCall;

/* Loads the config afresh, and fills in what every request has. `cwd` is as typed, or NULL. */
bool mcp_call_open(McpCall *call, const char *cwd) MUST_CHECK;

/* Takes the request through the pipeline. True if it ran to its end. A background run goes on in
 * a child, which reports in place of this process. */
bool mcp_call_run(McpCall *call);

/* After mcp_call_run(): the output, how it ended, and what to do about a refusal. */
json_t *mcp_call_result(const McpCall *call);

/* The result of a call that got no further than `call->error`. */
json_t *mcp_call_failure(const McpCall *call);

/* Sends one line to the server. Takes over `report`. */
void mcp_call_report(const McpCall *call, json_t *report);
