/* What a front end asks for. A zeroed field means the default. Everything is borrowed. */
#pragma once

#include "engine/caps/mode.h"
#include "engine/pipeline/action.h"

enum { DEFAULT_WAIT_MS = 120000 };

/* Either a line for bash, or an argv that no shell reads. */
typedef struct {
    const char *line;
    Strings argv;
} CommandText;

typedef struct {
    CommandText command;
    const Action *action; /* NULL for a command */
    const char *tool;     /* a declared tool to run in place of a command, or NULL */
    Strings parameters;   /* of that tool: KEY=VALUE */
    const Mode *mode;
    CapSet access; /* as typed: paths may be relative to the host's cwd */
    int64_t timeout_ms;
    bool background; /* without a timeout, only the end of its session ends it */
    int64_t memory_mb;
    const char *backend;
    const char *workspace;
    const char *session;
    bool pins_workspace;   /* an agent asks: its session stays in the workspace where it began */
    const char *requester; /* for a front end that has forked; else found from this process */
    const char *purpose;
    bool watch;              /* trace its paths, and list what was refused */
    int64_t wait_ms;         /* 0 never waits */
    int64_t answer_by_ms;    /* on the steady clock: no preview prolongs the wait beyond it; or 0 */
    bool wait_given;         /* then a question during the run waits even with no console open */
    bool is_ticket;          /* its wait before the run was the hook's, and is over */
    int64_t caller_limit_ms; /* when the caller gives up on the run; 0 if never */
} Request;

/* The request's access and raised limits, checked and with paths resolved. */
bool request_resolve(Arena *arena, const Host *host, const Workspace *workspace,
                     const Request *request, CapSet *requested, Error *error) MUST_CHECK;
