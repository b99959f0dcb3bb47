/* What an agent is about to do, read from its own wire format. */
#pragma once

#include "engine/formats/json.h"
#include "tui/agent/agents.h"

typedef enum {
    USE_NONE, /* a tool that Bailiff has no opinion on */
    USE_SHELL,
    USE_READ,
    USE_SEND, /* reads files for a service, a device or a language server */
    USE_WRITE,
    USE_SEARCH, /* reads every file of a tree */
    USE_LIST,   /* reads only names */
} ToolUse;

typedef struct {
    const char *path;   /* as the agent wrote it */
    const char *filter; /* a glob for the files below it, or NULL */
} HookTarget;

/* Borrows from the JSON that it was read from, and otherwise lives in the arena. */
typedef struct {
    ToolUse use;
    const char *tool;
    const char *session;   /* or NULL */
    const char *project;   /* where the agent itself is; NULL for the hook's own directory */
    const char *directory; /* where the model wants this call to run, or NULL */
    json_t *input;         /* the tool's arguments */

    const char *command;
    const char *description; /* or NULL */
    bool background;         /* the agent holds the process, and does not wait for it */
    int64_t timeout_ms;      /* or 0 */

    VECTOR(HookTarget) targets;
} HookCall;

/* True for a call from Cursor, which also runs the hooks in Claude Code's settings. */
bool hook_call_is_cursors(const json_t *event);

/* Fails on whatever it cannot be sure to understand as the agent does. */
bool hook_call_read(Arena *arena, const Agent *agent, json_t *event, HookCall *call, Error *error)
    MUST_CHECK;
