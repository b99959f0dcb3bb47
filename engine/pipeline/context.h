/* The first stage: where a request is made, by whom, and under which settings. It is the same
 * whichever backend is chosen, and whatever the owner answers. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/pipeline/plan/selection.h"
#include "engine/pipeline/request.h"
#include "engine/pipeline/subjects/tool.h"

typedef struct Context {
    Engine *engine; /* for its config, and its store */
    const Request *request;
    const Host *host; /* the engine's, with the workspace */
    const char *session;
    int64_t began_ms; /* on the steady clock */
    const Config *workspace_config;
    Analyser analyser; /* its places are those of no particular backend */
    BackendChoice backends;
    bool names_unusual_backend; /* a remote or weaker one */

    /* The request's own, or its tool's. */
    CommandText command;
    const Mode *mode;
    CapSet requested;
    const ToolRun *tool; /* NULL for any other subject */
} Context;

/* Lives in `arena`, and borrows the engine and the request. Fails on a bad option or file.
 *
 * An agent's request joins its session here, which pins the workspace and brings in the files that
 * the agent's tools wrote in /tmp. A tool that has changed returns to draft. */
const Context *context_open(Engine *engine, Arena *arena, const Request *request, Error *error)
    MUST_CHECK;

/* Its first step alone: the owner's workspace, or the one that an agent's session is pinned to. */
bool context_find_workspace(Engine *engine, Arena *arena, const Request *request,
                            Workspace *workspace, Error *error) MUST_CHECK;

/* The same context, for another command. */
const Context *context_for_command(Arena *arena, const Context *context, const CommandText *command)
    NEVER_NULL;
