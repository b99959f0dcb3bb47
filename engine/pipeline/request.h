/* What a front end asks for. A zeroed field means the default. Everything is borrowed. */
#pragma once

#include "engine/caps/mode.h"
#include "engine/pipeline/subjects/action.h"

enum { DEFAULT_WAIT_MS = 120000 };

/* Either a line for bash, or an argv that no shell reads. */
typedef struct {
    const char *line;
    Strings argv;
} CommandText;

typedef enum {
    SUBJECT_COMMAND,
    SUBJECT_TOOL,        /* a declared tool, whose manifest gives the command */
    SUBJECT_SNIPPET,     /* code, which an interpreter runs in the sandbox */
    SUBJECT_FILE_ACCESS, /* no program runs */
} SubjectKind;

typedef struct {
    const char *name;
    Strings parameters; /* KEY=VALUE */
} ToolCall;

/* What is to be done. */
typedef struct {
    SubjectKind kind;
    CommandText command; /* of a snippet or a file access, only what people are shown */
    union {
        ToolCall tool;
        const Action *action; /* of a snippet or a file access */
    };
    const char *refusal; /* the front end's own reason to deny it, or NULL */
} Subject;

/* An agent's session stays in the workspace where it began. */
typedef enum { ORIGIN_OWNER, ORIGIN_AGENT } Origin;

/* How long a request, or a question during its run, waits for the owner. */
typedef struct {
    int64_t ms;              /* 0 never waits */
    bool given;              /* then a question during the run waits even with no console open */
    bool only_during_run;    /* a ticket's wait before the run was the hook's, and is over */
    int64_t answer_by_ms;    /* on the steady clock: no preview prolongs the wait beyond it; or 0 */
    int64_t caller_limit_ms; /* when the caller gives up on the run; 0 if never */
} WaitPolicy;

typedef struct {
    Subject subject;
    Origin origin;
    Rules agent_rules; /* those in the agent's own settings, which can only tighten */
    const Mode *mode;
    CapSet access; /* as typed: paths may be relative to the host's cwd */
    int64_t timeout_ms;
    bool background; /* without a timeout, only the end of its session ends it */
    int64_t memory_mb;
    const char *backend;
    const char *workspace;
    const char *session;
    const char *requester; /* for a front end that has forked; else found from this process */
    const char *purpose;
    bool watch; /* trace its paths, and list what was refused */
    WaitPolicy wait;
} Request;

/* The line, or the argv as a shell would need it. */
const char *command_text(Arena *arena, const CommandText *command);

/* The request's access and raised limits, checked and with paths resolved. */
bool request_resolve(Arena *arena, const Host *host, const Workspace *workspace,
                     const Request *request, CapSet *requested, Error *error) MUST_CHECK;
